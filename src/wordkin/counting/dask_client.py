"""Connecting to a Dask cluster, and failing with a message, not hanging, when it goes away.

Every count loads this module, so Dask and other slow modules are imported only where they are used.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from wordkin.core.errors import InputError
from wordkin.core.progress import log

Scheduler = Any
"""A Dask cluster is given as its scheduler's address, or as a `distributed.Client`."""
Client = Any
Future = Any

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_WORKERS = 60
_SECONDS_BETWEEN_CHECKS = 5
_NO_SCHEDULER = "The Dask scheduler has stopped, or does not answer. Start it again, and repeat the command."


@contextmanager
def connected(scheduler: Scheduler) -> Iterator[Client]:
    """Give a client of a cluster that is ready for work, and turn the cluster's failures into `InputError`.

    A client that the caller gave is left open.
    """
    try:
        import dask
        import distributed
    except ImportError:
        raise InputError(
            '`scheduler` needs Dask. In a clone of wordkin, run: pip install ".[dask]"'
        ) from None
    with ExitStack() as stack:
        # Class tables go inside a task, and are not scattered, so that Dask can send them again after a loss.
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}))
        client = scheduler
        if not isinstance(client, distributed.Client):
            client = stack.enter_context(_own_client(str(scheduler)))
        try:
            _wait_for_workers(client)
            _check_versions(client)
            yield client
        except distributed.KilledWorker:
            raise InputError("One task has killed several Dask workers. Give each more memory.") from None
        except Exception as error:  # A lost connection surfaces as many kinds of error.
            if client.status != "running" or isinstance(error, distributed.comm.CommClosedError):
                raise InputError(_NO_SCHEDULER) from error
            if isinstance(error, CancelledError):
                raise InputError("Dask has cancelled the work. See the scheduler's log.") from error
            raise


def results(client: Client, futures: Sequence[Future]) -> list[Any]:
    """Wait for the results of tasks. Dask's own `gather` would wait for ever if the last worker went."""
    import asyncio

    async def gather() -> list[Any]:
        return list(await client.gather(list(futures), asynchronous=True))

    gathering = asyncio.run_coroutine_threadsafe(gather(), client.loop.asyncio_loop)
    try:
        while not wait([gathering], _SECONDS_BETWEEN_CHECKS).done:
            _wait_for_workers(client)
    except BaseException:
        for future in futures:  # This ends the gathering. Cancelling that would have asyncio log a traceback.
            future.release()
        raise
    return gathering.result()


@contextmanager
def _own_client(address: str) -> Iterator[Client]:
    """Connect to a scheduler for the length of a `with` block."""
    import asyncio

    from distributed import Client

    try:
        with ThreadPoolExecutor(1) as pool:  # In a notebook, this thread has an event loop already.
            pool.submit(asyncio.run, _check_address(address)).result()
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"{address}: cannot reach a scheduler: {str(error) or 'none answers there'}. "
            "Give the address that `dask scheduler` prints after 'Scheduler at'."
        ) from None
    # The client would log the losses that it recovers from, and repeat those that we report.
    dask_log = logging.getLogger("distributed.client")
    was_disabled, dask_log.disabled = dask_log.disabled, True
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()
        dask_log.disabled = was_disabled


async def _check_address(address: str) -> None:
    """Make sure that a scheduler answers at an address.

    A client would hang if it were given the address of a dashboard or a worker, or lacked a certificate.
    """
    import asyncio

    from distributed import Security, rpc

    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        identity = await asyncio.wait_for(peer.identity(), _SECONDS_TO_CONNECT)
    if identity["type"] != "Scheduler":
        raise ValueError(f"this is a {identity['type'].lower()}")


def _wait_for_workers(client: Client) -> None:
    deadline = time.monotonic() + _SECONDS_FOR_WORKERS
    if not (workers := _count_workers(client)):
        log.info(f"Waiting up to {_SECONDS_FOR_WORKERS} s for a Dask worker.")
    while not workers:
        if time.monotonic() > deadline:
            if workers is None:
                raise InputError(_NO_SCHEDULER)
            raise InputError("The scheduler has no workers. Start some with `dask worker ADDRESS`.")
        time.sleep(0.2)
        workers = _count_workers(client)


def _count_workers(client: Client) -> int | None:
    """Count the workers, or return None if the scheduler does not answer, as it may only be busy."""
    if client.status != "running":
        raise InputError(_NO_SCHEDULER)
    try:
        return len(client.nthreads(callback_timeout=_SECONDS_TO_CONNECT))
    except OSError:
        return None


def _check_versions(client: Client) -> None:
    """Refuse a worker that has another version of wordkin, or none."""
    from importlib.metadata import version

    own = version("wordkin")
    for worker, found in client.run(version, "wordkin", on_error="return").items():
        has_left = isinstance(found, OSError)
        if found != own and not has_left:
            raise InputError(f"The Dask worker {worker} lacks wordkin {own}. Install it there.")
