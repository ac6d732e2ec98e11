"""A Python that starts with CF Lab and its libraries loaded, which is most of a short command's work.

Run `warm.PYTHON` where you would run `sys.executable`. The program is forked from one parent, and the process
that you started only stands in for it: it ends as the program does, and ending it kills the program.
What the program starts with `sys.executable`, such as a server's workers, is warm too.
"""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_CAN_FORK = hasattr(os, "fork")
PYTHON = str(Path(__file__).with_name("python")) if _CAN_FORK else sys.executable


@contextmanager
def available():
    """Within this block `PYTHON` works, here and in the processes that this one starts."""
    if not _CAN_FORK:
        yield
        return
    with TemporaryDirectory(prefix="cflab-warm-") as folder:
        os.environ.update(CFLAB_TEST_PYTHON=sys.executable, CFLAB_TEST_WARM_SOCKET=f"{folder}/socket")
        with socket.create_server(f"{folder}/socket", family=socket.AF_UNIX) as listener:
            parent = subprocess.Popen(
                [sys.executable, "-m", f"{__name__}.parent", str(listener.fileno())],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
            )
        with parent:
            yield
