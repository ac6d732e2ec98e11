"""Hands its arguments, streams and surroundings to the warm parent, and ends as the program did."""

import marshal
import os
import resource
import socket
import sys

with socket.socket(socket.AF_UNIX) as line:
    line.connect(os.environ["CFLAB_TEST_WARM_SOCKET"])
    socket.send_fds(line, [b"."], [0, 1, 2])
    memory_limit = resource.getrlimit(resource.RLIMIT_DATA)
    line.sendall(marshal.dumps((sys.argv[1:], dict(os.environ), os.getcwd(), memory_limit)))  # noqa: PTH109
    status = int(line.recv(16))
if status < 0:
    os.kill(os.getpid(), -status)
sys.exit(status)
