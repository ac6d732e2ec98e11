"""The process from which warm programs are forked. It ends when its input closes."""

import atexit
import marshal
import os
import resource
import runpy
import signal
import socket
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from select import select

from tests.warm import PYTHON


def serve(listener):
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C ends it without a traceback
    while sys.stdin not in select([listener, sys.stdin], [], [])[0]:
        import_module("tests.warm.preloaded")  # only now, since most runs of one test file need none of it
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # the minders that have ended
                pass
        with listener.accept()[0] as line:
            if os.fork() == 0:
                listener.close()
                try:
                    mind(line)
                finally:
                    os._exit(0)


def mind(line):
    """Start one program. Tell its stand-in how it ended, or kill it if the stand-in ends first."""
    _, streams, _, _ = socket.recv_fds(line, 1, 3)
    with line.makefile("rb") as request:
        arguments, *surroundings = marshal.load(request)
    if (program := os.fork()) == 0:
        line.close()
        move_in(streams, *surroundings)
        end(status_of(arguments))
    for stream in streams:
        os.close(stream)

    def kill_when_abandoned():
        select([line], [], [])
        with suppress(ProcessLookupError):
            os.kill(program, signal.SIGKILL)

    threading.Thread(target=kill_when_abandoned, daemon=True).start()
    line.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(program, 0)[1]))


def move_in(streams, settings, folder, memory_limit):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", buffering=1, closefd=False)
    os.environ.clear()
    os.environ.update(settings)
    os.chdir(folder)
    resource.setrlimit(resource.RLIMIT_DATA, memory_limit)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.executable, tempfile.tempdir = PYTHON, None


def run(arguments):
    match arguments:
        case ["-P", *rest]:
            run(rest)
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv = arguments
            sys.path.insert(0, str(Path(script).parent))
            runpy.run_path(script, run_name="__main__")


def status_of(arguments):
    try:
        run(arguments)
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    else:
        return 0
    return 1


def end(status):
    """As Python ends, but without taking every module apart."""
    threading._shutdown()
    atexit._run_exitfuncs()
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
