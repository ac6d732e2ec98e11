"""A document is read as its author meant, or refused with its line."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import cfcore
from cfcore.cli import cflab
from cfcore.documents import shipped, writing
from cfcore.documents.faults import Fault
from cfcore.documents.nouns import Nouns
from cfcore.documents.reading import read_document
from cfcore.labs.examples import LABS
from cfcore.sheet.family import families
from cfcore.web.lab.document_view import preview_html

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/documents.md").read_text(encoding="utf-8")
TABLE = 'rows = "users"\n|   | a | b |\n| A | 1 | 2 |\n| B | 3 |   |\n'
CHOICE = "```choice\n- [x] a\n- [ ] b\n```\n"


def problem(settings, table=TABLE):
    return f'```problem\nmethod = "centred-cosine"\n{settings}\n{table}```\n'


def shown(text):
    document = read_document(text)
    return preview_html(document, document.copy("seed"))


def test_the_manuals_examples_and_step_names_are_true(tmp_path):
    first, second = re.findall(r"````markdown\n(.*?)````", MANUAL, re.DOTALL)
    (file := tmp_path / "lab.md").write_bytes(b"\xef\xbb\xbf" + first.replace("\n", "\r\n").encode())
    report = json.loads(CliRunner().invoke(cflab, ["check", str(file), "--json"]).output)
    assert [part["kind"] for part in report["parts"]] == ["problem", "problem", "choice", "number", "written"]
    assert (report["title"], report["points"]) == ("Homework 3", 11)
    assert "movie" not in shown(first).lower()
    assert ">0.5<" in shown(second)  # a given factor, though its step is hidden
    assert all(f"`{topic.key}`" in MANUAL for family in families().values() for topic in family.topics)


@pytest.mark.parametrize("name", shipped.texts())
def test_each_shipped_document_is_sound(name):
    document = shipped.document(name)
    assert document.title and shown(shipped.texts()[name])
    assert name not in LABS or document.fixed["1"] == cfcore.example(name)


def test_the_sample_homework_has_the_published_exercises_answers():
    cases = json.loads((ROOT / "tests/cases/families.json").read_text(encoding="utf-8"))
    ours = [cfcore.solve(each) for each in list(shipped.document("sample-homework").fixed.values())[:6]]
    published = [value for case in cases if "9.3.1" in case["source"] for value in case["answers"].values()]
    found = [value for part in ours for name, value in part.items() if not name.startswith("mean")]
    assert found[: len(published)] == pytest.approx(published, abs=0.001) and len(published) >= 15


@pytest.mark.parametrize("lab", LABS)
def test_a_short_form_writes_the_same_problem_and_a_problem_file_can_be_pasted_in(lab):
    original = cfcore.example(lab)
    pasted = f"```problem\n{json.dumps(original.to_dict(), indent=1)}\n```"
    for text in (writing.problem_block(original, 10), pasted):
        assert read_document(text).fixed["1"] == original


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("Only prose", 1, "nothing to answer"),
        ("a\n\n```chioce\n- [x] a\n```", 3, "```choice alone"),
        ("a\n\n```choice 2 points\n- [x] a\n```", 3, "alone on its line"),
        (CHOICE + "\n```question\n- [x] a\n```", 7, "would see it as text"),
        (CHOICE + "\n```sum\nanswer = 3\n```", 7, "would see it as text"),
        ("1. Why?\n\n   ```number\n   answer = 3\n   ```", 3, "left margin"),
        ("\n```number\nanswer = 3\n", 2, "never closed"),
        ("```number\nanswer = 3\n\nNext\n\n" + CHOICE, 1, "not closed before"),
        ("```number\npoints = 1\nanswer: 3\n```", 3, "one setting a line"),
        ('```number\nanswer = "1/0"\n```', 2, "answer"),
        ("```number\nanswer = 1e308\n```", 2, "Give the answer"),
        (f"```number\nanswer = {'9' * 400}\n```", 2, "Give the answer"),
        ("```number\nanswer = nan\n```", 2, "Give the answer"),
        ('```number\nanswer = 1\nsolution = "$\\bar r$"\n```', 3, "single quotes"),
        ('```number\nanswer = 1\nsolution = "$\\sqrt 2$"\n```', 3, "single quotes"),
        ("```number\nanswer = 1\npoints = -1\n```", 3, "points"),
        ("```choice\n- [x] a\n- b\n```", 3, "Write an option"),
        ("```choice\n- [x] a\n- [ ] b\npoints = 2\n```", 4, "Settings go above"),
        ("```written\npoints = 1\n- 2: too much\n```", 3, "worth more"),
        (CHOICE + "\nSo $\\frac{1}{x^}_$ is", 6, "LaTeX"),
        (problem('ask = ["sim(a,z)"]'), 3, "not a cell"),
        (problem('steps.mean = "given"'), 3, "no step 'mean'"),
        (problem('ask = ["mean(a)"]\nsteps.means = "hidden"'), 4, "is hidden"),
        (problem("colour = 1"), 3, "not a field"),
        (problem("", TABLE.replace("3", "x")), 7, "not a rating"),
        (problem("", TABLE.replace("| 3 |   |", "| 3 |")), 7, "1 ratings"),
        (problem("", TABLE.replace("3", "30")), 5, "off the scale"),
        (problem("", TABLE.partition("\n")[2]), 1, "Say what each row"),
        (problem("", ""), 1, "no givens"),
        (problem("draw = { items = 99 }", ""), 3, "draw"),
        (problem('draw = true\nask = ["mean(M99)"]', ""), 1, "not a cell"),
        ('```shared\nscale = "wide"\n' + TABLE + "```\n" + problem("", ""), 2, "scale"),
        (CHOICE * 51, 201, "50 parts"),
        ("a\n" * 50_001, 50_001, "100,000"),
        ("a\n\0", 2, "control character"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_names_its_line(text, line, words):
    with pytest.raises(Fault, match=words) as fault:
        read_document(text).sample()
    assert fault.value.line == line


def test_an_authors_text_runs_no_script():
    attack = "<img src=x onerror=a> [a](javascript:a()) ![b](b) $\\href{javascript:a()}{x}\\text{<script>}$"
    blocks = f"```choice\n- [x] {attack}\n- [ ] b\n```\n" + problem(
        f"text.means = '{attack}'", TABLE.replace("| a |", "| <script> |")
    )
    assert not re.search('<script|<img|="javascript', shown(f"{attack}\n{blocks}"))


def test_every_published_problem_can_be_set_with_its_working_hidden():
    for case in json.loads((ROOT / "tests/cases/families.json").read_text(encoding="utf-8")):
        block = json.dumps(case["problem"] | {"ask": list(case["answers"])})
        html = shown(f"```problem\n{block}\n```")
        assert html.count("<textarea") == len(case["answers"]), case["name"]


def test_nouns_change_our_words_but_no_name_and_no_typing():
    nouns = Nouns(("article", "articles"), ("story teller", "story tellers"))
    html = '<p aria-label="a movie" class="user">Movies, a user\'s Scary Movie</p><textarea>movie</textarea>'
    assert nouns.in_html(html, ["Scary Movie"]) == (
        '<p aria-label="an article" class="user">Articles, a story teller\'s Scary Movie</p>'
        "<textarea>movie</textarea>"
    )


@pytest.mark.parametrize("heading", ["# Filtering in C#", "# Filtering in C# #", "Filtering\nin C#\n==="])
def test_a_title_is_the_whole_heading(heading):
    assert read_document(f"{heading}\n{CHOICE}").title == "Filtering in C#"
