"""A QTI 1.2 package for Canvas: one quiz, with a group for each question that draws from all the problems.

A Canvas question holds one number and groups draw independently, so each carries its own ratings.
"""

import hashlib
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from markupsafe import Markup

from cfcore.errors import InputError
from cfcore.explain.hints import advice
from cfcore.export import lms
from cfcore.export.abridging import abridged
from cfcore.export.archives import zipped
from cfcore.export.lms import add
from cfcore.export.questions import Solved, answer_key, decimal, inward, title
from cfcore.grading.key import key_of
from cfcore.grading.zones import accepts
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written
from cfcore.sheet.steps import steps

# Canvas replaces a text of over 16,384 characters with a notice. It counts after rewriting the HTML.
LONGEST_TEXT = 16_000

_RESPONSE = "response1"


def qti_package(problems: Iterable[Problem]) -> bytes:
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    assessment = add(root, "assessment")
    section = add(assessment, "section", ident="root_section")
    groups: dict[str, Element] = {}
    name, codes = "", hashlib.sha256()
    for problem in problems:
        name = name or f"{title(problem)} {problem.code}"
        codes.update(problem.digest.encode())
        for solved in answer_key(problem).values():
            if solved.label not in groups:
                groups[solved.label] = _group(section, solved.label, problem)
            _item(groups[solved.label], problem, solved)
    # Canvas overwrites a quiz whose identifier it has imported before.
    quiz = f"cflab_{codes.hexdigest()[:24]}"
    assessment.attrib.update(ident=quiz, title=name)
    return zipped(
        {
            "imsmanifest.xml": lms.xml_bytes(_manifest(quiz)),
            f"{quiz}/{quiz}.xml": lms.xml_bytes(root),
            f"{quiz}/assessment_meta.xml": lms.xml_bytes(_settings(quiz, name, len(groups))),
        }
    )


def _group(section: Element, label: str, first: Problem) -> Element:
    group = add(section, "section", ident=f"group_{first.digest}_{label}", title=label)
    selection = add(group, "selection_ordering/selection")
    add(selection, "selection_number", "1")
    add(selection, "selection_extension/points_per_item", "1")
    return group


def _item(group: Element, problem: Problem, solved: Solved) -> None:
    item = add(
        group, "item", ident=f"item_{problem.digest}_{solved.label}", title=f"{problem.code} {solved.label}"
    )
    metadata = add(item, "itemmetadata/qtimetadata")
    kind = "multiple_choice_question" if solved.choices else "numerical_question"
    for label, entry in (("question_type", kind), ("points_possible", "1")):
        field = add(metadata, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    presentation = add(item, "presentation")
    _html(presentation, _question_text(problem, solved))
    marking = add(item, "resprocessing")
    add(marking, "outcomes/decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
    _feedback(item, marking, "general_fb", lms.solution_html(problem, [solved]))
    if solved.choices:
        _choices(item, presentation, marking, problem, solved)
    else:
        _number(presentation, marking, solved)
    _feedback(item, marking, "general_incorrect_fb", lms.text_html(advice(problem, solved.cell)))


def _question_text(problem: Problem, solved: Solved) -> str:
    """The steps as far as this question's: whole if Canvas will take them, or else abridged."""
    every_step, gap = steps(problem), {solved.cell: Markup()}
    last = next(at for at, step in enumerate(every_step) if solved.cell in step.asked)
    shown = every_step[: last + 1]
    text = lms.question_html(problem, shown, gap)
    if len(text) > LONGEST_TEXT:
        text = lms.question_html(problem, abridged(problem, shown, solved.cell), gap, latex=True)
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"Problem {problem.code} is too large for Canvas: {solved.label} needs {len(text):,} characters, "
            f"and the limit is {LONGEST_TEXT:,}. "
            "Use fewer movies or users, or shorter names, or choose another format."
        )
    return text


def _number(presentation: Element, marking: Element, solved: Solved) -> None:
    """Canvas gives full credit to every number listed, so mistakes are left out."""
    box = add(
        add(presentation, "response_str", ident=_RESPONSE, rcardinality="Single"),
        "render_fib",
        fibtype="Decimal",
    )
    add(box, "response_label", ident="answer1")
    for ends in solved.ranges:
        condition = _full_credit(marking)
        for tag, end in zip(("vargte", "varlte"), inward(ends, 4), strict=True):
            add(condition, tag, decimal(end), respident=_RESPONSE)


def _choices(
    item: Element, presentation: Element, marking: Element, problem: Problem, solved: Solved
) -> None:
    """Canvas allows one right choice, so those that tie with it are not offered."""
    listed = add(add(presentation, "response_lid", ident=_RESPONSE, rcardinality="Single"), "render_choice")
    right = ""
    for number, (names, question) in enumerate(lms.options(problem, solved).items(), 1):
        choice = f"choice{number}"
        if names == solved.value:
            right = choice
        elif accepts(key_of(problem), solved.cell, names, problem.tolerance):
            continue
        _html(add(listed, "response_label", ident=choice), lms.text_html(written(names)))
        if question:
            _feedback(item, marking, f"{choice}_fb", lms.text_html(question), choice)
    add(_full_credit(marking), "varequal", right, respident=_RESPONSE)


def _full_credit(marking: Element) -> Element:
    rule = add(marking, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar")
    add(rule, "setvar", "100", action="Set", varname="SCORE")
    return condition


def _feedback(item: Element, marking: Element, ident: str, text: str, choice: str | None = None) -> None:
    rule = add(marking, "respcondition", **{"continue": "Yes"})
    if choice:
        add(rule, "conditionvar/varequal", choice, respident=_RESPONSE)
    else:
        add(rule, "conditionvar/other")
    add(rule, "displayfeedback", feedbacktype="Response", linkrefid=ident)
    _html(add(add(item, "itemfeedback", ident=ident), "flow_mat"), text)


def _html(parent: Element, text: str) -> None:
    add(parent, "material/mattext", text, texttype="text/html")


def _settings(quiz: str, name: str, points: int) -> Element:
    root = Element("quiz", identifier=quiz, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    settings = {"title": name, "quiz_type": "assignment", "points_possible": str(points)}
    for tag, text in (settings | {"shuffle_answers": "false", "allowed_attempts": "1"}).items():
        add(root, tag, text)
    return root


def _manifest(quiz: str) -> Element:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    root = Element("manifest", identifier=f"{quiz}_manifest", xmlns=namespace)
    metadata = add(root, "metadata")
    add(metadata, "schema", "IMS Content")
    add(metadata, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    questions = add(resources, "resource", identifier=quiz, type="imsqti_xmlv1p2")
    add(questions, "file", href=f"{quiz}/{quiz}.xml")
    add(questions, "dependency", identifierref=f"{quiz}_meta")
    path, kind = (
        f"{quiz}/assessment_meta.xml",
        "associatedcontent/imscc_xmlv1p1/learning-application-resource",
    )
    add(add(resources, "resource", identifier=f"{quiz}_meta", type=kind, href=path), "file", href=path)
    return root
