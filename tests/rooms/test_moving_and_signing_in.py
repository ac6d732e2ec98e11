"""What changing table, or signing in after joining, does to votes, hands and marks."""

from cfcore.course.marks import gradebook
from cfcore.course.rooms import questions, seats, tables
from cfcore.web.http import cookies
from tests.people import make_person
from tests.rooms.test_rooms import open_room  # noqa: F401 (a fixture)


def vote_on(hall, policies):
    members = [hall.join(f"Member {number}", str(number)) for number in policies]
    for member, (number, text) in zip(members, policies.items(), strict=True):
        hall.send(member, "drafts", {"answer": text}, number, "3")
    hall.act("vote", works=" ".join(str(hall.work(number, "3").id) for number in policies))
    return members, questions.asked(hall.room)[0]


def test_a_ballot_does_not_follow_the_tables_and_nobody_keeps_a_vote_for_their_own(open_room):  # noqa: F811
    hall = open_room()
    (first, _, _), question = vote_on(hall, {1: "Cite it.", 2: "Allow it.", 3: "Ban it."})
    assert question.options == ["Allow it.", "Ban it.", "Cite it."]
    ballot = {"question": question.id, "seat": hall.seat("Member 1").id, "option": 0}
    assert first.post(f"{hall.api}/vote", json=ballot).status_code == 200
    hall.knock(first, "Member 1", "1", mates="Late")
    assert questions.spread(question) == [1, 0, 0]
    hall.knock(first, "Member 1", "2")
    assert questions.spread(question) == [0, 0, 0]
    hall.act("end")
    shown = hall.host.post(f"/api/projector/{hall.room.projector_key}", json={"known": {}}).text
    assert "Ban it." in shown and "Answer on your" not in shown


def test_a_hand_does_not_outlast_its_table_or_its_class(open_room):  # noqa: F811
    hall = open_room()
    ann = hall.join("Ann", "3")

    def hands_after_raising(*steps):
        ann.post(f"{hall.api}/hand", json={"raised": True})
        for step in steps:
            step()
        return [table.number for table in tables.read(hall.room) if table.hand_raised_at]

    assert hands_after_raising(lambda: hall.knock(ann, "Ann", "4"), lambda: hall.join("Bo", "3")) == []
    assert hands_after_raising(lambda: hall.join("Cy", "4"), lambda: hall.act("prolong")) == [4]
    assert hands_after_raising(lambda: hall.act("end"), lambda: hall.act("prolong")) == []


def test_mates_whom_a_guest_named_get_their_mark_once_a_student_vouches(open_room):  # noqa: F811
    hall = open_room(staff=make_person("ta"))
    ann, bo, cy, di, _ = (make_person(name=name) for name in ("Ann", "Bo", "Cy", "Di", "Eli"))
    hall.act("count", column="new", points=1)

    def with_marks():
        return [each.person for each in gradebook.standings(hall.room.assignment_id) if each.points]

    phone = hall.join("A.", mates=bo.email)
    hall.join("A visitor", "2", mates="Di\nEli")
    assert with_marks() == []
    seats.adopt(ann, phone.cookies[cookies.GUEST])
    assert with_marks() == [ann, bo]
    hall.join("Cy", "2", cy, mates="di")
    assert with_marks() == [ann, bo, cy, di] and len(seats.in_room(hall.room)) == 6
