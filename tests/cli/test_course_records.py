import json
import os
import subprocess

from click.testing import CliRunner

from cfcore.cli import cflab
from cfcore.course import course
from cfcore.course.accounts import people
from cfcore.course.database.connections import now
from cfcore.errors import InputError
from tests import warm
from tests.assignments import answer, make_assignment
from tests.people import make_person
from tests.term import mid_term


def run(*arguments):
    """What `cflab course` printed, or else its complaint."""
    result = CliRunner().invoke(cflab, ["course", *map(str, arguments)])
    assert result.exception is None or isinstance(result.exception, InputError), result.output
    return str(result.exception or result.output)


def test_a_backup_is_its_owners_alone_and_overwrites_nothing_unasked(tmp_path):
    assert "no database here" in run("backup", tmp_path)
    assert list(tmp_path.iterdir()) == []
    make_person()
    assert json.loads(run("backup", tmp_path, "--json"))["students"] == 1
    (file,) = tmp_path.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    assert "exists already" in run("backup", file)
    assert "Backed up" in run("backup", file, "--replace")
    assert "Add --replace" in run("restore", file)
    assert "Restored" in run("restore", file, "--replace")


def test_a_backup_can_be_piped_to_another_database(tmp_path):
    make_person()
    command = [warm.PYTHON, "-m", "cfcore", "course"]
    content = CliRunner().invoke(cflab, ["course", "backup", "-"]).stdout_bytes
    settings = os.environ | {"CFLAB_DATA": str(tmp_path)}
    printed = subprocess.check_output([*command, "restore", "-", "--json"], input=content, env=settings)
    assert json.loads(printed)["course"] == "Networks 101"


def test_grades_name_who_is_left_out_and_fill_in_a_download(tmp_path):
    assert "no course here" in run("grades")
    answer(make_person(username="sam", name="Sam"), make_assignment())
    make_person(name="Kim", email="kim@example.edu")
    printed = run("grades", "--format", "Brightspace", "--assignment", "week 1")
    assert ",#sam,7.00,#" in printed
    assert "Left out: Kim (kim@example.edu)" in printed
    assert [row["points"] for row in json.loads(run("grades", "--json"))["students"]] == [
        {"Week 1": None},
        {"Week 1": 7},
    ]
    assert "1, Week 1" in run("grades", "--assignment", "Week 9")
    download, out = tmp_path / "download.csv", tmp_path / "upload.csv"
    download.write_text("Username,HW [Total Pts: 100 Score] |55\nsam,\n")
    assert "scaled" in run("grades", "--fill", download, "--column", "Week 1=HW", "--out", out)
    assert out.read_text("utf-8-sig").splitlines()[1] == '"sam","100.00"'


def test_from_one_student_to_next_term(tmp_path):
    mid_term()
    assert json.loads(run("export-student", "SBrandt@example.edu"))["people"][0]["active"] is False
    assert "No student has" in run("erase-student", "429", "--yes")
    assert "Add --yes" in run("erase-student", "00429")
    assert "Erased" in run("erase-student", "00429", "--yes")
    assert [student.name for student in people.students()] == ["Sam Okoro"]
    assert json.loads(run("log", "--json"))[0]["action"] == "Erased a student"
    assert "Sam Okoro" in run("log", "overrode", "okoro")
    starts = now().date()
    assert "Week 2" in run("next-term", tmp_path / "next", "--name", "Spring", "--starts", starts)
    run("restore", tmp_path / "next", "--replace")
    assert (course.current().name, people.students()) == ("Spring", [])
