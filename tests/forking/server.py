"""Import all of wordkin, and then fork for each command that a client sends, until standard input ends."""

import gc
import marshal
import os
import select
import signal
import socket
import sys
import tempfile
import traceback
from importlib import import_module

import wordkin
from wordkin.cli.app import app
from wordkin.cli.main import main


def preload():
    for name in wordkin.__all__:
        getattr(wordkin, name)
    for name in app.list_commands(None):
        import_module(f"wordkin.cli.{name}")
    import_module("wordkin.kernels.loader")
    gc.freeze()


def take_over_from_client(connection):
    _, (*streams, folder), *_ = socket.recv_fds(connection, 1, 4)
    for standard, stream in enumerate(streams):
        os.dup2(stream, standard)
        os.close(stream)
    os.fchdir(folder)
    arguments, environment = marshal.load(connection.makefile("rb"))
    sys.argv = ["wordkin", *arguments]
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def exit_status():
    try:
        main()
    except SystemExit as leaving:
        return leaving.code
    except Exception:
        traceback.print_exc()
        return 1


def serve(address):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The children need no waiting for.
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        print("ready", flush=True)
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            with listener.accept()[0] as connection:
                if os.fork() == 0:
                    take_over_from_client(connection)
                    status = exit_status()
                    sys.stdout.flush()
                    sys.stderr.flush()
                    connection.send(bytes([status]))
                    os._exit(0)


preload()
serve(sys.argv[1])
