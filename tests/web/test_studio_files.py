import os
import time
from dataclasses import replace

import psutil
import pytest

import cfcore
from cfcore.recommender.method import Method
from cfcore.web.studio import jobs
from cfcore.web.studio.shelves import DOWNLOADS
from cfcore.web.studio.worker import run_apart
from tests.people import make_person

KEYS = {"keys.html": b"<body>0.81</body>"}


def test_a_download_goes_only_to_the_staff_member_who_made_it(client_for):
    ta, student = make_person("ta"), make_person("student")
    url = f"/studio-files/{DOWNLOADS.keep(ta.id, KEYS)}/keys.html"
    assert client_for(ta).get(url).content == KEYS["keys.html"]
    others = (make_person("instructor"), student, None)
    assert [client_for(person).get(url).status_code for person in others] == [404, 403, 403]
    assert client_for(ta).get(url.replace("keys.html", "%2e%2e")).status_code == 404
    kept_before_the_course = DOWNLOADS.keep(student.id, KEYS)
    assert client_for(student).get(f"/studio-files/{kept_before_the_course}/keys.html").status_code == 403


def test_downloads_expire_and_take_bounded_room():
    shelf = replace(DOWNLOADS, most_bytes=250, most_each=2)
    tokens = []
    for owner in (1, 1, 1, 2):
        tokens.append((owner, shelf.keep(owner, {"file": b"x" * 100})))
        time.sleep(0.02)
    assert [bool(shelf.file(*pair, "file")) for pair in tokens] == [False, False, True, True]
    os.utime(shelf.batches(2)[0], (0, time.time() - shelf.seconds))
    assert shelf.file(*tokens[-1], "file") is None
    shelf.tidy()
    assert len(list(shelf.folder.iterdir())) == 1


def test_a_job_runs_at_low_priority_and_ends_when_its_page_is_left():
    before, workers = set(psutil.Process().children()), []

    def leave(doing, share):
        workers.extend(set(psutil.Process().children()) - before)
        assert workers[0].nice() > psutil.Process().nice()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_apart(jobs.export, 1, jobs.Draw(Method(), 1000, "1", {}), "xlsx", 0.01, report=leave)
    assert not workers[0].is_running()


def test_marking_knows_only_the_sets_that_this_person_made():
    problem = cfcore.example("item-cosine")
    jobs.export(1, [problem], "worksheet", 0.01, lambda *_: None)
    answers = f"Student,Code,Q1\nAda,{problem.code},0.81"
    assert jobs.mark(1, answers, [], 0.01, lambda *_: None).marks[1][:4] == ["Ada", problem.code, 1, 7]
    with pytest.raises(ValueError, match="no problem file"):
        run_apart(jobs.mark, 2, answers, [], 0.01, report=lambda *_: None)
