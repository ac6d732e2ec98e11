import html
import io
import re
import zipfile
from xml.etree import ElementTree

import pytest
from markupsafe import Markup
from moodle_xml_parser import parser

import cfcore
from cfcore.export.canvas import qti_package
from cfcore.export.moodle import moodle_xml
from cfcore.export.questions import answer_key, labels
from cfcore.labs.examples import LABS
from tests.export.samples import AWKWARD_ITEMS, awkward, examples, other_conventions

QTI = "{http://www.imsglobal.org/xsd/ims_qtiasiv1p2}"
DRAWN = [cfcore.generate(lab, seed=3) for lab in LABS]


def verdict(problem, cell, typed):
    return cfcore.grade(problem, {cell.name: typed})[cell.name]


def hundredths_around(value):
    return [round(value, 2) + step / 100 for step in range(-9, 10)]


def first_match(gap, number):
    for option in gap.options:
        value, _, tolerance = option.answer.partition(":")
        if value == "*" or abs(number - float(value)) <= float(tolerance) + 1e-12:
            return option
    raise AssertionError("nothing catches the rest")


def gaps_of(problems):
    questions = parser.parse_bytes(moodle_xml(problems))["cloze"]
    for problem, question in zip(problems, questions, strict=True):
        assert problem.code in question.name
        for cell, gap in zip(labels(problem), question.gaps, strict=True):
            yield problem, cell, gap


def test_moodle_accepts_just_what_the_lab_accepts():
    for problem, cell, gap in gaps_of([*DRAWN, *examples(), *other_conventions()]):
        if gap.sub_type == "MULTICHOICE":
            marks = {option.answer: option.score == 100 for option in gap.options}
            assert any(marks.values())
            assert marks == {names: verdict(problem, cell, names).status == "correct" for names in marks}
            continue
        assert gap.sub_type == "NUMERICAL"
        for number in hundredths_around(cfcore.solve(problem)[cell.name]):
            said = verdict(problem, cell, f"{number:.2f}")
            # Moodle cannot ask for more digits, so it may go either way where the lab would.
            assert said.plausible or (first_match(gap, number).score == 100) == said.earns_mark, (
                cell,
                number,
            )


def test_moodle_names_each_mistake_as_the_lab_does():
    named = 0
    for problem, cell, gap in gaps_of(DRAWN):
        for slip in answer_key(problem)[cell].slips if gap.sub_type == "NUMERICAL" else ():
            said = verdict(problem, cell, f"{slip.value:.4f}")
            if said.mistake:
                assert said.message.startswith(first_match(gap, round(slip.value, 4)).feedback)
                named += 1
    assert named > 100


def test_names_open_no_gap_tag_or_formula_in_moodle():
    problem = awkward()
    root = ElementTree.fromstring(moodle_xml([problem]))
    assert len(list(gaps_of([problem]))) == len(problem.ask)
    text, solution = (root.find(f"question/{part}/text").text for part in ("questiontext", "generalfeedback"))
    gaps = re.findall(r"\{[^}]*\}", text)
    assert len(gaps) == len(problem.ask)
    # As Moodle does: split at ~ and at a # that is no entity's, then decode once to get HTML.
    options = [re.split(r"(?<!&)(?<!&amp;)#", option)[0] for option in gaps[-1][15:-1].split("~")]
    shown = [html.unescape(re.sub("^(=|%0%)", "", option)) for option in options]
    assert "<" not in "".join(shown)
    assert [html.unescape(option) for option in shown] == AWKWARD_ITEMS
    for markup in (text, solution):
        assert not re.search(r"<img|</style|\$\$|\\\(|\\frac", markup)
    assert all(name in Markup(text).striptags() for name in AWKWARD_ITEMS)


def quiz_of(problems):
    """Found as an importer finds it: through the manifest."""
    package = zipfile.ZipFile(io.BytesIO(qti_package(problems)))
    manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
    assert {file.get("href") for file in manifest.findall(".//{*}file")} <= set(package.namelist())
    path = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file").get("href")
    return ElementTree.fromstring(package.read(path))


def credited(item):
    rules = item.iter(f"{QTI}respcondition")
    return [rule.find("{*}conditionvar") for rule in rules if rule.findtext("{*}setvar") == "100"]


@pytest.mark.parametrize("lab", ["item-cosine", "neighbourhood"])
def test_canvas_has_a_group_for_each_question_and_credits_only_right_answers(lab):
    problems = [cfcore.generate(lab, seed=seed) for seed in (1, 2)]
    quiz = quiz_of(problems)
    groups = quiz.findall("{*}assessment/{*}section/{*}section")
    assert len({item.get("ident") for item in quiz.iter(f"{QTI}item")}) == 2 * len(groups)
    for at, problem in enumerate(problems):
        for cell, group in zip(labels(problem), groups, strict=True):
            item = group.findall("{*}item")[at]
            assert "Ratings" in item.findtext("{*}presentation/{*}material/{*}mattext")
            feedback = {part.get("ident") for part in item.findall("{*}itemfeedback")}
            assert {link.get("linkrefid") for link in item.iter(f"{QTI}displayfeedback")} == feedback
            (condition,) = credited(item)
            if right := condition.findtext("{*}varequal"):
                for choice in item.iter(f"{QTI}response_label"):
                    said = verdict(problem, cell, choice.findtext("{*}material/{*}mattext"))
                    assert (said.status == "correct") == (choice.get("ident") == right)
                continue
            low, high = (float(condition.findtext(f"{{*}}{end}")) for end in ("vargte", "varlte"))
            statuses = [
                verdict(problem, cell, f"{x:.4f}").status for x in (low - 2e-4, low, high, high + 2e-4)
            ]
            # Just outside the range, the lab may ask for more digits. Canvas cannot.
            assert statuses[1:3] == ["correct"] * 2 and {statuses[0], statuses[3]} <= {"wrong", "imprecise"}


def test_names_stay_text_in_canvas():
    texts = [text.text for text in quiz_of([awkward()]).iter(f"{QTI}mattext")]
    assert not re.search(r"<img|</style|\$\$|\\\(", "".join(texts))
    assert set(AWKWARD_ITEMS) <= {Markup(text).striptags() for text in texts}
