"""A lecturer's own table of marks reaches the right students, or says why a row does not."""

import pytest

from cfcore.course.marks import from_paper
from tests.assignments import make_assignment
from tests.people import make_person


@pytest.mark.parametrize(
    ("table", "entered", "note"),
    [
        ("No,Student,Mark\n6,Sam Okoro,3\n5,A Stranger,2", {"Sam Okoro": 3}, "A Stranger: this is not on"),
        ("Name,Page 1,Page 2,Mark\nSam Okoro,1,5,6\nA Stranger,1,6,7", {"Sam Okoro": 6}, "is not on the"),
        ("No,Student id,Mark\n1,429,3\n2,6,2", {"Sam Okoro": 3, "Ann Bee": 2}, ""),
        ("Kennung,Mark\n429,3", {"Sam Okoro": 3}, ""),
        ("Student,Mark\nSam Okoro,6,5\nKim Lee,4", {"Kim Lee": 4}, "cut in two"),
        ("Student,Mark,Notes\nSam Okoro,6,5\nKim Lee,4,Neat", {"Kim Lee": 4}, "cut in two"),
        ("Student,Mark,Out of\nSam Okoro,3,5,7\nKim Lee,4,7", {"Kim Lee": 4}, "cut in two"),
        ('Student,Mark\nSam Okoro,"6,5"', {"Sam Okoro": 6.5}, ""),
    ],
)
def test_no_number_in_another_column_is_taken_for_an_id_or_lost_from_a_mark(table, entered, note):
    for name, student_id in (("Sam Okoro", "00429"), ("Kim Lee", "00005"), ("Ann Bee", "00006")):
        make_person(name=name, student_id=student_id)
    entries, notes = from_paper.read(make_person("ta"), make_assignment().id, from_paper.rows_in(table))
    assert {entry.student.name: entry.points for entry in entries} == entered
    assert [note in each for each in notes] == ([True] if note else [])
