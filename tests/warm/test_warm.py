"""A warm Python behaves as a new one does."""

import os
import subprocess
import sys

import pytest

from tests import warm
from tests.test_background import has_ended, until

SURROUNDINGS = """
import atexit, os, sys, tempfile
atexit.register(print, "last")
print(input(), sys.argv[1:], os.getcwd(), os.environ["WORD"], tempfile.gettempdir(), end="")
"""


@pytest.mark.parametrize("ending", ["", "sys.exit(3)", "sys.exit('Why')", "1 / 0", "os.kill(os.getpid(), 9)"])
def test_it_has_the_same_surroundings_and_ends_the_same_way(tmp_path, ending):
    def outcome(python):
        result = subprocess.run(
            [python, "-c", f"{SURROUNDINGS}sys.stdout.flush(); {ending}", "a b"],
            input="typed",
            cwd=tmp_path,
            env=os.environ | {"WORD": "√", "TMPDIR": str(tmp_path)},
            capture_output=True,
            text=True,
        )
        return result.returncode, result.stdout, result.stderr.splitlines()[-1:]

    assert outcome(warm.PYTHON) == outcome(sys.executable)


def test_its_workers_are_warm_too():
    script = """
from functools import partial
from cfcore.background import Lane
print(Lane().submit(partial(eval, "'pandas' in __import__('sys').modules")).future.result())
"""
    assert subprocess.check_output([warm.PYTHON, "-c", script], text=True) == "True\n"


def test_killing_it_kills_the_program():
    script = "import os, time; print(os.getpid(), flush=True); time.sleep(100)"
    with subprocess.Popen([warm.PYTHON, "-c", script], stdout=subprocess.PIPE) as stand_in:
        program = int(stand_in.stdout.readline())
        stand_in.kill()
    until(lambda: has_ended(program))
