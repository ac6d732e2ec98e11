"""Nobody's request holds up anybody else's."""

import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import Mock

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import Runtime

import cfcore
from cfcore.background import WorkerLost
from cfcore.course.accounts import sign_ins
from cfcore.course.database import connections
from cfcore.course.database.outages import DatabaseDown
from cfcore.course.work import practice, sizes, work_store
from cfcore.course.work.work import Work
from cfcore.labs.certificate import weaknesses_by_sort
from cfcore.labs.examples import LABS, example
from cfcore.sheet import remembered
from cfcore.sheet.sheet import Sheet
from cfcore.web import page_runs
from cfcore.web.http import cookies, dispatch, helpers
from cfcore.web.http.turns import Turns
from cfcore.web.studio import previewing
from cfcore.web.ui.waiting import worked_out

PROBLEM = example("item-cosine")
FIRST, SECOND = PROBLEM.ask[:2]


async def settle():
    for _ in range(20):
        await asyncio.sleep(0)


def test_a_repeated_request_is_answered_once_and_a_senders_others_wait_their_turn():
    async def scene():
        turns, begun, release = Turns(), [], asyncio.Event()

        def send(sender, request):
            async def answer():
                begun.append((sender, request))
                number = len(begun)
                if sender == "ann":
                    await release.wait()
                return number

            return asyncio.create_task(turns.take(sender, request, answer))

        given_up = send("ann", "check")
        await settle()
        given_up.cancel()
        sent = [send("ann", request) for request in ("check", "check", "draft", "check")]
        assert await send("bo", "check") == 2
        assert begun == [("ann", "check"), ("bo", "check")]
        release.set()
        # The last check follows a draft, so the first one's answer will not do for it.
        assert await asyncio.gather(*sent) == [1, 1, 3, 4]
        assert await send("ann", "check") == 5

    asyncio.run(scene())


def at_work(problem=PROBLEM):
    guest = sign_ins.identify(None, sign_ins.new_token())
    return guest, practice.open_problem(guest, "problem", problem), problem.code


def test_marking_holds_no_lock_and_loses_nothing_that_is_saved_meanwhile(database, monkeypatch):
    slow, other = at_work(), at_work()
    marking, release, checked = threading.Event(), threading.Event(), Work.checked

    def slowly(work, answers):
        if answers == {FIRST: "0.111"}:
            marking.set()
            assert release.wait(60)
        return checked(work, answers)

    monkeypatch.setattr(Work, "checked", slowly)
    with ThreadPoolExecutor(1) as thread:
        pending = thread.submit(work_store.check, *slow, {FIRST: "0.111"})
        assert marking.wait(60)
        work_store.check(*other, {FIRST: "0.222"})
        work_store.check(*slow, {SECOND: "0.333"})
        assert not pending.done()
        release.set()
        pending.result()
    assert work_store.load(*slow[:2]).answers == {FIRST: "0.111", SECOND: "0.333"}


def large_problem():
    names = range(1, 26)
    ratings = [[(item * user + user // 3) % 6 or None for user in names] for item in names]
    fields = {"items": [f"M{n}" for n in names], "users": [f"U{n}" for n in names], "ratings": ratings}
    return cfcore.Problem.from_dict({"format": 1, "method": "item-cosine", "ask": ["sim(M1,M2)"], **fields})


@pytest.mark.parametrize("work", [previewing.pages, previewing.answers, weaknesses_by_sort])
def test_the_studio_has_a_worker_look_at_a_large_problem(work, monkeypatch):
    expected = work(large_problem())
    remembered.forget_all()
    monkeypatch.setattr(Sheet, "__missing__", None)
    assert worked_out(work, large_problem()) == expected


def test_a_large_problem_is_shown_and_marked_by_a_worker(database, client_for, monkeypatch):
    problem, client = large_problem(), client_for()
    guest = sign_ins.identify(None, client.cookies[cookies.GUEST])
    path = f"/api/work/{practice.open_problem(guest, 'problem', problem)}"
    monkeypatch.setattr(work_store, "_read", None)  # so this process can read no work
    assert "sim(M1,M2)" in client.get(path).json()["html"]
    right = {name: f"{value:.3f}" for name, value in cfcore.solve(problem).items()}
    assert client.post(f"{path}/check", json={"code": problem.code, "answers": right}).json()["done"] == 1
    assert client.post(f"{path}/check", json={"code": "other", "answers": right}).status_code == 409
    assert client_for().get(path).status_code == 403


def test_a_busy_server_hands_checks_to_helpers_and_outlives_them(database, client_for, monkeypatch):
    monkeypatch.setattr(dispatch, "helpers", started := helpers.Helpers(1))
    lane, client = started.all[0].lane, client_for()
    guest = sign_ins.identify(None, client.cookies[cookies.GUEST])
    work_id = practice.open_problem(guest, "problem", PROBLEM)

    def check(answers, client=client):
        return client.post(f"/api/work/{work_id}/check", json={"code": PROBLEM.code, "answers": answers})

    assert check({FIRST: "0.1"}).status_code == 200
    started.take_stock(helpers.MANY_PAGES - 1)
    assert started.for_sender("ann") is None
    started.take_stock(helpers.MANY_PAGES)
    with monkeypatch.context() as patch:
        patch.setattr(work_store, "_read", None)
        patch.setattr(connections, "flush", flush := Mock())
        assert check({FIRST: "0.222"}).json()["boxes"][FIRST]["status"] == "wrong"
        flush.assert_called_once()
        assert check({FIRST: "0.9"}, client_for()).status_code == 403
    monkeypatch.setattr(lane, "_run", Mock(side_effect=WorkerLost))
    assert check({SECOND: "0.333"}).status_code == 200
    assert work_store.load(guest, work_id).answers == {FIRST: "0.222", SECOND: "0.333"}


def test_many_calls_start_the_helpers_and_a_quiet_spell_ends_their_work(monkeypatch):
    monkeypatch.setattr(helpers, "STOCK_EVERY", 3600)  # so that this test's own pace does not count
    monkeypatch.setattr(helpers, "MANY_CALLS", 10 / 3600)
    started = helpers.Helpers(1)
    monkeypatch.setattr(started.all[0], "lane", Mock())
    assert {started.for_sender(sender) for sender in range(11)} == {None}
    started.take_stock(0)
    assert started.for_sender(1) is started.all[0]
    monkeypatch.setattr(started, "_stay_until", 0)
    started.take_stock(0)
    assert started.for_sender(1) is None


def test_a_commit_waits_for_the_disk_and_does_so_without_the_lock(data_folder, monkeypatch):
    student, flushed = at_work(), []

    def sync(file):
        is_log = os.path.samestat(os.fstat(file), (data_folder / "cflab.db-wal").stat())
        flushed.append((is_log, connections._sqlite_writer.locked(), work_store.load(*student[:2]).answers))

    monkeypatch.setattr(os, "fdatasync", sync, raising=False)
    work_store.check(*student, {FIRST: "0.222"})
    assert flushed == [(True, False, {FIRST: "0.222"})]
    monkeypatch.setattr(os, "fdatasync", Mock(side_effect=OSError))
    with pytest.raises(DatabaseDown):
        work_store.check(*student, {FIRST: "0.333"})


@pytest.mark.parametrize("lab", LABS)
def test_no_shipped_lab_is_large(lab):
    assert not sizes.is_large(at_work(example(lab))[1])


def test_pages_run_one_at_a_time_and_all_get_their_turn(monkeypatch):
    monkeypatch.setattr(page_runs, "LONGEST_TURN", 3600)
    run = {"type": "websocket.receive", "bytes": BackMsg(rerun_script={}).SerializeToString()}
    finished = ForwardMsg(script_finished=ForwardMsg.FINISHED_SUCCESSFULLY).SerializeToString()

    async def scene():
        running = []

        async def streamlit(scope, receive, send):
            await receive()
            running.append(ending := asyncio.Future())
            if await ending == "leave":
                return
            if ending.result() == "fragment":
                await send({"type": "websocket.send", "bytes": finished})
            else:
                with page_runs.turn():
                    pass
            await asyncio.Future()  # the session stays open

        async def browser(*_):
            return run

        queue, scope = page_runs.PageRuns(streamlit), {"type": "websocket", "path": "/_stcore/stream"}
        sessions = [asyncio.create_task(queue(scope, browser, browser)) for _ in range(30)]
        for ended in range(len(sessions)):
            await settle()
            assert len(running) == ended + 1
            running[ended].set_result(("leave", "fragment", "page")[ended % 3])

    asyncio.run(scene())


def test_streamlit_pauses_longer_between_sendings_while_a_hall_is_connected():
    assert "MESSAGE_FLUSH_INTERVAL_SECS" in Runtime._loop_coroutine.__code__.co_names
    pause_in_use = partial(Runtime._loop_coroutine.__globals__.get, "MESSAGE_FLUSH_INTERVAL_SECS")
    usual = pause_in_use()

    async def scene():
        leaving = asyncio.Event()
        pages = page_runs.PageRuns(lambda *_: leaving.wait())
        scope = {"type": "websocket", "path": "/_stcore/stream"}
        hall = asyncio.gather(*(pages(scope, None, None) for _ in range(1000)))
        await settle()
        assert pause_in_use() > 4 * usual
        leaving.set()
        await hall

    asyncio.run(scene())
    assert pause_in_use() == usual


def test_calls_that_wait_for_a_helper_go_together_and_each_gets_its_own_outcome(monkeypatch):
    monkeypatch.setattr(connections, "flush", flush := Mock())

    async def scene():
        helper = helpers.Helper()
        calls = [helper.answer(partial(int, text), is_urgent=False) for text in ("1", "two", "3")]
        return await asyncio.gather(*calls, return_exceptions=True)

    first, second, third = asyncio.run(scene())
    assert (first, type(second), third) == (1, ValueError, 3)
    flush.assert_called_once()


def test_a_check_overtakes_the_drafts_that_a_helper_is_behind_with(monkeypatch):
    monkeypatch.setattr(connections, "flush", Mock())
    drafts = 4 * helpers.FULL_BATCH

    async def scene():
        helper = helpers.Helper()
        calls = [helper.answer(time.perf_counter, is_urgent) for is_urgent in [False] * drafts + [True]]
        return await asyncio.gather(*calls)

    *saved_at, checked_at = asyncio.run(scene())
    assert saved_at == sorted(saved_at)
    assert sum(at < checked_at for at in saved_at) == helpers.FULL_BATCH
