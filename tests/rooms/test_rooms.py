"""Rooms through their routes, as students and a host use them."""

import csv
import io
import json
import socket
from datetime import timedelta
from html import unescape
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import cfcore
from cfcore.cli import cflab
from cfcore.course.assignments import assignments
from cfcore.course.database.connections import now, reading, transaction
from cfcore.course.database.schema.work import attempts, problems, works
from cfcore.course.marks import gradebook
from cfcore.course.records import backup, personal
from cfcore.course.rooms import codes, rooms, seats, tables
from cfcore.course.work.progress import progress
from cfcore.documents import shipped
from cfcore.labs.examples import LABS
from cfcore.web.http import cookies, sign_in_forms
from cfcore.web.rooms import reach, watching
from tests.people import make_person

HANDOUT = shipped.texts()["item-cosine"]
DISCUSSION = shipped.texts()["discussion"]


@pytest.fixture
def open_room(database, client_for):
    return lambda text=DISCUSSION, staff=None: Hall(client_for, text, staff)


class Hall:
    def __init__(self, client_for, text, staff):
        self.client_for, self.host = client_for, client_for(staff)
        opened, self.token = rooms.open_room(text, staff)
        self.code, self.api = opened.code, f"/api/rooms/{opened.code}"

    @property
    def room(self):
        return rooms.hosted(self.token)

    def knock(self, client, name="Late", group="1", **more):
        return client.post(f"/join/{self.code}", data={"name": name, "group": group, **more})

    def join(self, name, group="1", person=None, **more):
        client = self.client_for(person)
        assert self.knock(client, name, group, **more).headers["location"] == f"/room/{self.code}"
        return client

    def work(self, number=1, part="1"):
        return next(table for table in tables.read(self.room) if table.number == number).works[part]

    def send(self, client, action, answers, number=1, part="1", **more):
        work = self.work(number, part)
        fields = {"code": work.problem.code, "answers": answers, **more}
        return client.post(f"/api/work/{work.id}/{action}", json=fields)

    def news(self, client):
        return client.post(f"{self.api}/news", json={}).json()

    def act(self, action, status=200, **fields):
        response = self.host.post(
            f"/api/host/{self.token}/{action}", json={k: str(v) for k, v in fields.items()}
        )
        assert response.status_code == status, response.text

    def seat(self, name):
        return next(seat for seat in seats.in_room(self.room) if seat.name == name)

    def screen(self):
        return unescape_all(self.host.post(f"/api/host/{self.token}", json={"known": {}}))

    def projector(self):
        return unescape_all(
            self.client_for().post(f"/api/projector/{self.room.projector_key}", json={"known": {}})
        )

    def file(self, name):
        content = self.host.get(f"/host/{self.token}/{name}").content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(content)))


def unescape_all(response):
    return {name: " ".join(unescape(html).split()) for name, html in response.json()["pieces"].items()}


def test_the_command_opens_a_room_in_which_each_table_has_its_own_problem(database, client_for, monkeypatch):
    monkeypatch.setenv("CFLAB_PUBLIC_URL", "https://www.example.edu/cf")
    told = json.loads(CliRunner().invoke(cflab, ["room", "open", "item-cosine", "--json"]).output)
    assert told["host_url"].startswith("https://www.example.edu/cf/host/")
    room = rooms.hosted(told["host_url"].rpartition("/")[2])
    for name, table in (("Ana", "1"), ("Ben", " Table 01"), ("Cho", "#2")):
        typed = f"{told['code'][:3]}-{told['code'][3:]}".lower()
        joined = client_for().post(f"/cf/join/{typed}", data={"name": name, "group": table})
        assert joined.headers["location"] == f"/cf/room/{room.code}"
    first, second = tables.read(room)
    assert [seat.name for seat in first.seats] == ["Ana", "Ben"]
    assert first.works["1"].problem.ratings != second.works["1"].problem.ratings


@pytest.mark.parametrize("lab", LABS)
def test_every_lab_is_drawn_for_a_table_and_can_be_projected(client_for, lab):
    hall = Hall(client_for, shipped.text_of(lab, drawn=True), None)
    ana, work = hall.join("Ana"), hall.work()
    assert work.problem.digest != cfcore.example(lab).digest
    assert ana.get(f"/api/work/{work.id}").status_code == 200
    name = next(name for name, value in cfcore.solve(work.problem).items() if isinstance(value, float))
    hall.send(ana, "check", {name: "77"})
    with transaction() as connection:
        attempt = connection.scalar(attempts.update().values(slip="sign").returning(attempts.c.id))
    hall.act("project", kind="mistake", which=attempt)
    assert "<code>77</code>" in hall.projector()["slide"] and name in hall.screen()["tables"]


def test_a_table_shares_its_work_and_nobody_else_reaches_it(open_room):
    hall = open_room(HANDOUT)
    ana, ben, cho = hall.join("Ana"), hall.join("Ben"), hall.join("Cho", "2")
    hall.send(ana, "check", {"sim(M1,M3)": "0.81"})
    assert hall.news(ben)["works"][str(hall.work().id)]["boxes"]["sim(M1,M3)"]["status"] == "correct"
    unseen = hall.send(ben, "check", {"sim(M1,M3)": "0.5"}, seen={"sim(M1,M3)": [""]}).json()
    assert (unseen["saved"]["sim(M1,M3)"], unseen["tally"]) == ("0.81", "1 changed by a mate.")
    for stranger in (cho, hall.client_for()):
        assert stranger.get(f"/api/work/{hall.work().id}").status_code == 403
        assert hall.send(stranger, "drafts", {"sim(M1,M3)": "0"}).status_code == 403
    assert ana.post(f"/api/work/{hall.work().id}/start-over", json={}).status_code == 403
    assert [(row["Name"], row["Boxes done"]) for row in hall.file("attendance.csv")] == [
        ("Ana", "1"), ("Ben", "1"), ("Cho", "0"),
    ]  # fmt: skip


def test_a_request_for_news_waits_until_there_is_some(open_room, monkeypatch):
    monkeypatch.setattr(watching, "TICK", 0.01)
    hall = open_room()
    ana, ben = hall.join("Ana"), hall.join("Ben")
    first, looks, versions = hall.news(ben), [], tables.versions

    def look(table_ids):
        looks.append(table_ids)
        if len(looks) == 3:
            hall.send(ana, "drafts", {"answer": "No ghost-writing."}, part="3")
        return versions(table_ids)

    monkeypatch.setattr(tables, "versions", look)
    second = ben.post(f"{hall.api}/news", json={"known": first["known"]}).json()
    assert [work["saved"] for work in second["works"].values()] == [{"answer": "No ghost-writing."}]


def test_the_host_removes_closes_and_ends(open_room):
    hall = open_room()
    ana, rude = hall.join("Ana"), hall.join("Rude")
    hall.act("remove", seat=hall.seat("Rude").id)
    assert "removed" in hall.news(rude)["error"] and hall.news(ana)["members"] == ["Ana"]
    assert hall.send(rude, "drafts", {"answer": "x"}, part="3").status_code == 403
    assert hall.knock(rude, "Polite", "2").status_code == 403
    hall.act("readmit", seat=hall.seat("Rude").id)
    hall.act("door", open="")
    assert "closed the door" in hall.knock(hall.client_for()).text
    assert hall.send(rude, "drafts", {"answer": "Sorry"}, part="3").status_code == 200
    hall.act("door", open="yes")
    rooms.change(hall.room, ends_at=now() - timedelta(seconds=1))
    assert "expired" in hall.knock(hall.client_for()).text
    assert hall.send(ana, "drafts", {"answer": "Later"}, part="3").status_code == 403
    assert "Sorry" in ana.get(f"/api/work/{hall.work(part='3').id}").text
    for key in (hall.code, hall.room.projector_key):
        assert ana.post(f"/api/host/{key}/prolong", json={}).status_code == 403
    hall.act("delete")
    with reading() as connection:
        assert not connection.execute(works.select()).all() + connection.execute(problems.select()).all()


def test_guessing_is_throttled_but_not_for_those_who_scan_or_have_joined(open_room, monkeypatch):
    monkeypatch.setattr(codes, "TRIES_FROM_AN_ADDRESS", 12)
    hall = open_room()
    seated, guesser, link = hall.join("Ana"), hall.client_for(), f"/join/{hall.code}"
    assert [guesser.get(f"/join/A{n}").status_code for n in range(11)] == [404] * 10 + [429]
    assert (guesser.get(link).status_code, hall.client_for().get(link).status_code) == (429, 200)
    assert guesser.get(hall.api).json() == guesser.get("/api/rooms/AAAAAA").json()
    assert [hall.client_for().get("/join/A").status_code for _ in range(3)] == [404, 404, 429]
    assert hall.client_for().get(f"{link}?key={hall.room.scan_key}").status_code == 200
    assert seated.get(link).status_code == 200


def test_people_at_one_device_move_together_and_bad_input_keeps_the_form(open_room):
    hall = open_room()
    ana = hall.join("Ana", mates="Ben\r\n\r\n cho \nAna\nben")
    for name, group in (("Ana", "0"), ("Ana", "by the window"), ("\t", "1"), ("A" * 81, "1")):
        refused = hall.knock(ana, name, group, mates="Dev")
        assert refused.status_code == 400 and ">Dev</textarea>" in refused.text
    assert hall.knock(ana, "Ana", mates="\n".join(f"Mate {n}" for n in range(12))).status_code == 400
    hall.join("Cho")
    hall.knock(ana, "Ana", "2")
    assert [(seat.name.title(), seat.number) for seat in seats.in_room(hall.room)] == [
        ("Cho", 1), ("Ana", 2), ("Ben", 2),
    ]  # fmt: skip


def test_the_host_sees_hands_and_trouble_and_the_projector_no_name(open_room):
    hall = open_room(HANDOUT)
    problem = cfcore.example("item-cosine")
    rows = [[rating or 0 for rating in problem.ratings[at]] for at in (0, 2)]
    dot = str(sum(one * other for one, other in zip(*rows, strict=True)))
    for number, name in ((2, "Wilhelmina"), (1, "<b>Xavier</b>")):
        client = hall.join(name, str(number))
        client.post(f"{hall.api}/hand", json={"raised": True})
        hall.send(client, "check", {"sim(M1,M3)": dot}, number)
    hall.send(client, "check", {"sim(M1,M3)": "0.81"})
    screen = hall.screen()
    assert screen["hands"].index("Table 2") < screen["hands"].index("Table 1")
    assert screen["tables"].count(f"typed <code>{dot}</code>") == 1 and "2 tables." in screen["mistakes"]
    assert "<b>Xavier" not in hall.host.post(f"/api/host/{hall.token}", json={"known": {}}).text
    hall.act("hand", table=2)
    assert "Table 2" not in hall.screen()["hands"]
    before = hall.projector()
    hall.act("project", kind="mistake", which=tables.mistakes(hall.room, tables.read(hall.room))[0].attempt)
    after = hall.projector()
    assert f"<code>{dot}</code>" in after["slide"] and "The right working" in after["slide"]
    for secret in ("Wilhelmina", "Xavier", "Table 1", hall.token):
        assert secret not in str([before, after])


def test_part_two_is_timed_shared_voted_on_and_downloaded(open_room):
    hall = open_room()
    assert [stage.minutes for stage in hall.room.stages] == [15, 20, 15]
    ana, cho = hall.join("Ana", mates="Ben"), hall.join("Cho", "2")
    hall.act("timer", title="Write a policy", minutes="soon", status=400)
    hall.act("timer", title="Write a policy", minutes=20)
    assert 1190 < hall.news(ana)["timer"]["seconds_left"] <= 1200
    hall.send(ana, "check", {"answer": "C"})
    hall.send(ana, "drafts", {"answer": "=Cite everything"}, part="3")
    hall.send(cho, "drafts", {"answer": "Ban it"}, 2, "3")
    hall.act("project", kind="choice", which=1)
    assert "Use with citation</span> <b>1</b>" in hall.projector()["slide"]
    hall.act("vote", works=f"{hall.work(1, '3').id} {hall.work(2, '3').id}")
    hall.send(cho, "drafts", {"answer": "Something rude"}, 2, "3")
    question = hall.news(ana)["question"]
    assert (question["options"], question["own"]) == (["=Cite everything", "Ban it"], [0])

    def vote(client, name, option):
        fields = {"question": question["id"], "seat": hall.seat(name).id, "option": option}
        return client.post(f"{hall.api}/vote", json=fields).status_code

    assert [vote(ana, "Ana", 0), vote(ana, "Cho", 1), vote(ana, "Ana", 2)] == [400, 403, 400]
    assert [vote(ana, "Ana", 1), vote(ana, "Ana", 1), vote(ana, "Ben", 1)] == [200] * 3
    assert "<b>2 of 3</b>" in hall.projector()["slide"] and "--share" not in hall.projector()["slide"]
    hall.act("close")
    assert "Ban it</span> <b>2</b>" in hall.projector()["slide"] and vote(cho, "Cho", 0) == 400
    assert [(row["Members"], row["Text"], row["Votes"]) for row in hall.file("writing.csv")] == [
        ("Ana; Ben", "'=Cite everything", "0"), ("Cho", "Something rude", "2"),
    ]  # fmt: skip


def test_a_room_counts_for_everyone_who_took_part(open_room):
    ta, (sam, kim, lee, ola, absent) = make_person("ta"), [make_person() for _ in range(5)]
    hall = open_room(HANDOUT, ta)
    client = hall.join("A false name", person=sam, mates=f"{kim.email.upper()}\nNobody Known")
    hall.join("Guest", "2", mates=absent.name)
    assert hall.news(client)["members"] == [sam.name, kim.email.upper(), "Nobody Known"]
    assert (
        client.post(f"/api/host/{hall.token}/count", json={"column": "new", "points": "2"}).status_code == 403
    )
    hall.act("count", column="new", points=2)
    hall.join("", person=lee)
    guest = hall.join("O", "3")
    signed_in = hall.client_for(ola).cookies[cookies.SIGN_IN]
    sign_in_forms.adopt_guest(SimpleNamespace(cookies=dict(guest.cookies)), signed_in)
    column = hall.room.assignment_id
    assert gradebook.all_points() == {column: {each.id: 2 for each in (sam, kim, lee, ola)}}
    assert "closed" in client.get(f"/api/work/{assignments.open_work(sam, column)}").json()["notice"]
    hall.send(client, "check", {"sim(M1,M3)": "0.81"})
    assert progress(kim).weakest.mastery == 1
    gradebook.override(ta, column, ola.id, 1, "Left early")
    hall.act("remove", seat=hall.seat(lee.name).id)
    assert gradebook.all_points() == {column: {sam.id: 2, kim.id: 2, ola.id: 1}}
    assert [row["Email"] for row in hall.file("attendance.csv")][:3] == [sam.email, kim.email, ""]
    hall.act("count", column="")
    assert gradebook.all_points() == {column: {ola.id: 1}}


def test_a_room_is_backed_up_exported_and_erased(open_room, tmp_path, monkeypatch):
    sam, kim, lone = make_person(name="Sam Okoro"), make_person(), make_person()
    hall = open_room()
    first, second, third = hall.join("", person=sam), hall.join("", person=kim), hall.join("", "2", lone)
    hall.send(second, "drafts", {"answer": "By Sam Okoro and me"}, part="3")
    hall.send(third, "drafts", {"answer": "All my own"}, 2, "3")
    hall.act("vote", works=f"{hall.work(1, '3').id} {hall.work(2, '3').id}")
    question = hall.news(first)["question"]["id"]
    first.post(f"{hall.api}/vote", json={"question": question, "seat": hall.seat(sam.name).id, "option": 0})
    copy = personal.export(None, sam.id).decode()
    assert {"seats", "votes"} <= json.loads(copy).keys() and "By Sam Okoro and me" in copy
    assert "All my own" not in copy and kim.name not in copy
    before, saved = hall.file("writing.csv"), io.BytesIO()
    backup.back_up(None, saved)
    for student in (sam, lone):
        personal.erase(None, student.id)
    assert [(row["Members"], row["Text"]) for row in hall.file("writing.csv")] == [
        (kim.name, "By (erased) and me")
    ]
    assert hall.news(second)["question"]["options"] == ["(erased)", "By (erased) and me"]
    monkeypatch.setenv("CFLAB_DATA", str(tmp_path))
    monkeypatch.delenv("CFLAB_DATABASE_URL", raising=False)
    backup.restore(io.BytesIO(saved.getvalue()))
    assert hall.file("writing.csv") == before


def test_a_laptop_that_serves_the_network_gives_phones_its_wifi_address(open_room, monkeypatch):
    own = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20", "eth0": "10.0.0.5"}
    entries = {name: [SimpleNamespace(family=socket.AF_INET, address=at)] for name, at in own.items()}
    states = {name: SimpleNamespace(isup=name != "eth0") for name in own}
    monkeypatch.setattr(reach, "psutil", SimpleNamespace(net_if_addrs=entries.copy, net_if_stats=states.copy))
    hall = open_room()
    assert "Phones cannot reach this room" in hall.screen()["door"]
    monkeypatch.setattr(reach.st, "get_option", {"server.address": "0.0.0.0"}.get)
    assert "http://192.168.1.20/join" in hall.projector()["slide"]
    assert "also at http://172.17.0.1." in hall.screen()["door"]
