"""The load benchmark, small and quick, for what it proves rather than what it times."""

import json
import subprocess

import pytest

from benchmarks.hall import course
from benchmarks.hall.servers import ROOT
from benchmarks.hall.students import Check
from tests import warm
from tests.assignments import answer, make_assignment
from tests.people import make_person


@pytest.mark.parametrize("replicas", [1, 2])
def test_killing_a_server_in_mid_load_loses_no_check(replicas, request):
    for needed in ("postgresql_installed", "nginx_installed") if replicas > 1 else ():
        request.getfixturevalue(needed)
    options = f"--students 16 --seconds 2 --every 0.25 --replicas {replicas} --kill --json".split()
    figures = json.loads(subprocess.check_output([warm.PYTHON, ROOT / "benchmarks/load.py", *options]))
    assert (figures["checks"], figures["lost"], figures["right_answers_refused"]) == (128, 0, 0)
    assert figures["verdicts_verified"] > 50
    assert figures["refusals"] == {}
    assert figures["retries"] or replicas > 1  # the proxy hides most of a replica's death


def test_a_verdict_that_the_database_lacks_is_counted_as_lost():
    mine = answer(make_person(), make_assignment(), {"sim(M1,M3)": "0.81"})
    kept, absent = (mine.id, "sim(M1,M3)", "0.81", "correct"), (mine.id, "sim(M1,M3)", "0.3", "wrong")
    checks = [Check(0, marked=[verdict]) for verdict in (kept, absent, kept)]
    assert [course.not_recorded(checks[:count]) for count in (1, 2, 3)] == [0, 1, 2]
