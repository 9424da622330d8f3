"""Reaching a Dask cluster."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any

from wordkin.core.errors import InputError

Scheduler = Any
"""A scheduler's address, or a `distributed.Client`."""
Client = Any
Future = Any

_SECONDS_TO_CONNECT, _SECONDS_FOR_WORKERS = 10, 60


@contextmanager
def connected(scheduler: Scheduler) -> Iterator[Client]:
    """A client that was given is left open."""
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError(
            '--scheduler needs Dask. In a clone of wordkin, run: pip install ".[dask]"'
        ) from None
    with ExitStack() as stack:
        # Class tables go inside a task, and are not scattered, so that Dask can send them again after a loss.
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        client = scheduler
        if not isinstance(client, distributed.Client):
            try:
                client = distributed.Client(str(scheduler), timeout=_SECONDS_TO_CONNECT, set_as_default=False)
            except (OSError, ValueError) as error:
                cure = "Give the address that `dask scheduler` prints."
                raise InputError(f"{scheduler}: cannot reach a scheduler: {error}. {cure}") from None
            stack.enter_context(client)
        _check_workers(client)
        try:
            yield client
        except distributed.KilledWorker:
            raise InputError("One task has killed several Dask workers. Give each more memory.") from None
        except distributed.client.FutureCancelledError as error:
            raise InputError(f"Dask has cancelled the work: {error.reason}. Check the scheduler.") from None


def _check_workers(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=_SECONDS_FOR_WORKERS)
    except TimeoutError:
        raise InputError("The scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
    for worker, found in client.run(version, "wordkin", on_error="return").items():
        if found != (own := version("wordkin")) and not isinstance(found, OSError):  # That worker has left.
            raise InputError(f"The Dask worker {worker} lacks wordkin {own}. Install it there.")
