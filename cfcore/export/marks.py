"""Marks and diagnoses for a pile of papers."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from typing import Any

from cfcore.documents.one_box import ANSWER
from cfcore.documents.parts import Part, Written
from cfcore.documents.problem_part import ProblemPart
from cfcore.errors import InputError
from cfcore.export.answer_table import NUMBERED, QUOTE_COMMAS, Answers, TypedPaper, read_answers
from cfcore.export.codes import Codes
from cfcore.export.papers import Paper, Question
from cfcore.export.progress import Progress, no_progress, reporting
from cfcore.grading.key import key_of
from cfcore.grading.verdict import Verdict
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem
from cfcore.sheet.problem_file import tidy
from cfcore.sheet.rounding import rounded, written
from cfcore.sheet.words import listed
from cfcore.tables.cells import read_decimal

Table = list[list[Any]]
_Texts = Mapping[str, Mapping[str, str]]
"""What was typed, by part and then by cell."""

_LEFT_BLANK = re.compile(r"[-–—?]*|n/?a|blank", re.IGNORECASE)
# Read as arithmetic, 2027-03-04 would be a wrong answer of 2020.
_DATE = re.compile(r"\d{4}-\d\d-\d\d( [\d:]+)?")
_WAS_A_DATE = Verdict(
    "unreadable", message="The spreadsheet made a date of this. Type it again as a decimal."
)
_DOUBTS = {"unreadable": "could not be read", "imprecise": "has too few decimals for the mark"}


@dataclass(frozen=True)
class MarkedAnswer:
    label: str
    cell: str
    typed: str
    key: str
    verdict: Verdict
    points: float
    mistake: str = ""
    """What staff call the mistake that was found, if any."""


@dataclass(frozen=True)
class MarkedPaper:
    who: tuple[str, ...]
    code: str
    notes: tuple[str, ...]
    """What a person should look at."""
    answers: tuple[MarkedAnswer, ...] = ()
    """One for each question, apart from writing."""
    by_part: tuple[float, ...] = ()
    """The points earned. Empty if the paper could not be marked."""
    out_of: float = 0

    @property
    def mark(self) -> float | None:
        return _points(fsum(self.by_part)) if self.by_part else None

    @property
    def share(self) -> float:
        return fsum(self.by_part) / self.out_of if self.out_of else 1

    @property
    def diagnosis(self) -> str:
        """What went wrong, grouping the questions that went wrong in the same way."""
        amiss: dict[str, list[str]] = {}
        for answer in self.answers:
            if answer.verdict.status != "correct":
                how = f"({answer.mistake})" if answer.mistake else answer.verdict.status
                amiss.setdefault(how, []).append(answer.label)
        return "; ".join(f"{', '.join(questions)} {how}" for how, questions in amiss.items())


@dataclass(frozen=True)
class Marks:
    who: tuple[str, ...]
    papers: tuple[MarkedPaper, ...]

    @property
    def summary(self) -> str:
        shares = [paper.share for paper in self.papers if paper.mark is not None]
        mean = f", with a mean of {sum(shares) / len(shares):.0%}" if shares else ""
        flagged = sum(bool(paper.notes) for paper in self.papers)
        look = f" {flagged} {'needs' if flagged == 1 else 'need'} a look: see the notes." if flagged else ""
        return f"Marked {len(shares)} of {len(self.papers)} papers{mean}.{look}"

    def tables(self) -> dict[str, Table]:
        return {"Marks": self._totals(), "Answers": self._answers(), "Mistakes": self._mistakes()}

    def to_dict(self) -> dict[str, Any]:
        return {"papers": [self._record(paper) for paper in self.papers]}

    def _record(self, paper: MarkedPaper) -> dict[str, Any]:
        return {
            "who": dict(zip(self.who, paper.who, strict=True)),
            "code": paper.code,
            "mark": paper.mark,
            "out_of": None if paper.mark is None else paper.out_of,
            "notes": list(paper.notes),
            "answers": {
                answer.cell: {"question": answer.label, "typed": answer.typed}
                | {name: getattr(answer.verdict, name) for name in ("status", "mistake", "message")}
                for answer in paper.answers
            },
        }

    def _totals(self) -> Table:
        """With a column for each part, where there are several."""
        most = max(len(paper.by_part) for paper in self.papers)
        parts = [f"Q{number}" for number in range(1, most + 1) if most > 1]
        rows: Table = [[*self.who, "Code", *parts, "Mark", "Out of", "Per cent", "Diagnosis", "Notes"]]
        for paper in self.papers:
            by_part = [*map(_points, paper.by_part), *[None] * most][: len(parts)]
            total = [paper.mark, paper.out_of, round(100 * paper.share, 1)] if paper.by_part else [None] * 3
            rows.append([*paper.who, paper.code, *by_part, *total, paper.diagnosis, " ".join(paper.notes)])
        return rows

    def _answers(self) -> Table:
        headings = ["Code", "Question", "Cell", "Typed", "Key", "Verdict", "Mark", "Mistake", "Feedback"]
        rows: Table = [[*self.who, *headings]]
        for paper in self.papers:
            for answer in paper.answers:
                verdict = answer.verdict
                question = [paper.code, answer.label, answer.cell, answer.typed, answer.key]
                feedback = "" if verdict.status == "blank" else verdict.message
                result = [verdict.status, _points(answer.points), verdict.mistake or "", feedback]
                rows.append([*paper.who, *question, *result])
        return rows

    def _mistakes(self) -> Table:
        papers: Counter[str] = Counter()
        questions: dict[str, str] = {}
        for paper in self.papers:
            made = {a.mistake: a.verdict.message for a in paper.answers if a.mistake}
            papers.update(made.keys())
            questions |= {name: min(text, questions.get(name, text), key=len) for name, text in made.items()}
        rows = [[name, count, questions[name]] for name, count in papers.most_common()]
        return [["Mistake", "Papers", "What to ask"], *rows]


def _points(points: float) -> float:
    """As it is written: 5, not 5.0."""
    return tidy(rounded(points)) or 0


def mark_papers(
    source: bytes | str,
    papers: Sequence[Paper],
    tolerance: float | None = None,
    progress: Progress = no_progress,
) -> Marks:
    """A paper that cannot be marked gets a note and no mark, and the rest go ahead.

    A `tolerance` overrides the problems' own, which sets printed by release 0.1.0 did not record.
    """
    codes = Codes(papers)
    table = read_answers(source, codes)
    if not any(codes.find(typed.code) for typed in table.papers):
        raise InputError(
            f"None of the codes, such as “{table.papers[0].code[:20]}”, belongs to these problems. "
            "Use the zip or the JSON files of the set that the papers came from."
        )
    handed_in = Counter(typed.who for typed in table.papers if any(typed.who))
    marked = []
    for typed in reporting(table.papers, progress):
        notes = ["This student has more than one paper here."] if handed_in[typed.who] > 1 else []
        marked.append(_mark(typed, codes.find(typed.code), tolerance, notes))
    return Marks(table.who, tuple(marked))


def _mark(typed: TypedPaper, paper: Paper | None, tolerance: float | None, notes: list[str]) -> MarkedPaper:
    if paper is None:
        unknown = f"No problem of this set has the code “{typed.code[:20]}”."
        reason = typed.fault or (unknown if typed.code else "The code is missing.")
        return MarkedPaper(typed.who, typed.code, (reason, *notes))
    if not Codes.is_exact(typed.code, paper):
        notes.append(f"The code “{typed.code}” was read as {paper.code}.")
    try:
        _check_row(typed, paper, tolerance)
        texts = _by_question(typed.answers, paper, notes)
        answers = {part: list(_marked(paper, part, texts, tolerance)) for part in paper.document.parts}
        by_part = tuple(
            _points_given(part, texts) if isinstance(part, Written) else fsum(each.points for each in own)
            for part, own in answers.items()
        )
    except InputError as fault:
        return MarkedPaper(typed.who, paper.code, (str(fault), *notes))
    every = tuple(answer for own in answers.values() for answer in own)
    notes += [
        f"{answer.label} {_DOUBTS[answer.verdict.status]}."
        for answer in every
        if answer.verdict.status in _DOUBTS and not answer.verdict.earns_mark_if_final
    ]
    return MarkedPaper(typed.who, paper.code, tuple(notes), every, by_part, _points(paper.document.points))


def _check_row(typed: TypedPaper, paper: Paper, tolerance: float | None) -> None:
    if typed.fault:
        raise InputError(typed.fault)
    if not any(text for _, text in typed.answers):
        raise InputError(
            "This row has no answers, so it has no mark. For a blank paper, type - as an answer."
        )

    def mark_of(answers: Answers) -> float:
        return _mark(TypedPaper(typed.who, typed.code, answers), paper, tolerance, []).mark or 0

    # Where later answers are blank, a cut answer leaves no spare cell to give it away. Only the key can.
    as_typed = mark_of(typed.answers) if typed.rejoined else 0
    for answer, changed in typed.rejoined:
        if mark_of(list(dict(typed.answers + changed).items())) > as_typed:
            raise InputError(
                f"“{answer[:40]}” seems to be one answer, cut in two at its comma. {QUOTE_COMMAS}"
            )


def _marked(paper: Paper, part: Part, texts: _Texts, tolerance: float | None) -> Iterator[MarkedAnswer]:
    if isinstance(part, Written):
        return
    problem, labels, own = paper.problem(part), paper.labels(part), texts.get(part.key, {})
    dates = {cell.name for cell in labels if _is_date(cell, own.get(cell.name, ""))}
    given = {cell.name: "" if cell.name in dates else own.get(cell.name, "") for cell in labels}
    carried = paper.document.carried_into(part, paper.copy, texts)
    verdicts = part.grade(problem, given, problem.tolerance if tolerance is None else tolerance, carried)
    for cell, label in labels.items():
        verdict = _WAS_A_DATE if cell.name in dates else verdicts[cell.name]
        key = written(key_of(problem).exact[cell]) if isinstance(part, ProblemPart) else part.key_in_words
        points = part.points / len(labels) if verdict.earns_mark_if_final else 0
        mistake = _mistake(problem, cell, verdict.mistake) if verdict.mistake else ""
        yield MarkedAnswer(label, cell.name, own.get(cell.name, ""), key, verdict, points, mistake)


def _is_date(cell: Cell, text: str) -> bool:
    """One name that is chosen may be a date, as a title can be."""
    return bool(_DATE.fullmatch(text)) and not (cell.kind.choice and cell.kind.choice.single)


def _points_given(part: Written, texts: _Texts) -> float:
    """Writing is marked by hand. Left empty it is unmarked, and only a dash is zero."""
    text = texts.get(part.key, {}).get(ANSWER, "")
    given = 0 if (text and _LEFT_BLANK.fullmatch(text)) or not part.points else read_decimal(text)
    if given is None or not 0 <= given <= part.points:
        raise InputError(f"Q{part.key} needs the points that you gave it, from 0 to {part.points:g}.")
    return given


def _mistake(problem: Problem, cell: Cell, mistake_id: str) -> str:
    return next((each.name for each in key_of(problem).catalogue(cell) if each.id == mistake_id), mistake_id)


def _by_question(answers: Answers, paper: Paper, notes: list[str]) -> _Texts:
    """Only what the paper asks. Any other cell could be used to carry a wrong answer to a mark."""
    texts: dict[str, dict[str, str]] = {}
    unasked = []
    for heading, text in answers:
        question, is_blank = _question(heading, paper), _LEFT_BLANK.fullmatch(text)
        if question is None:
            unasked += [] if is_blank else [f"“{heading[:40]}”"]
            continue
        own = texts.setdefault(question.part.key, {})
        if is_blank and not _means_something(text, question, paper):
            continue
        if own.setdefault(question.cell.name, text) != text:
            raise InputError(f"{question.label} has two different answers. Keep one.")
    if unasked:
        notes.append(f"This problem does not ask {listed(unasked[:5])}, so that was not marked.")
    if texts and (absent := [part.key for part in paper.document.parts if part.key not in texts]):
        notes.append(f"The table has nothing for question {listed(absent)}.")
    return texts


def _means_something(blank: str, question: Question, paper: Paper) -> bool:
    """A dash gives writing no points, and "Blank" can be a movie's title."""
    if choice := question.cell.kind.choice:
        names = choice.among(paper.problem(question.part), *question.cell.names)
        return blank.casefold() in map(str.casefold, names)
    return bool(blank) and isinstance(question.part, Written)


def _question(heading: str, paper: Paper) -> Question | None:
    """The question that a heading names, by its label or by a cell that only one part asks."""
    if numbered := NUMBERED.fullmatch(heading):
        label, letters = f"Q{int(numbered[1])}", numbered[2] or numbered[3] or ""
        return paper.questions.get(f"{label}.{letters.lower()}") or paper.questions.get(label)
    fitting = [
        paper.questions[paper.labels(part)[cell]]
        for part in paper.document.parts
        if isinstance(part, ProblemPart) and (cell := _cell(heading, paper.copy[part.key]))
    ]
    return fitting[0] if len(fitting) == 1 else None


def _cell(question: str, problem: Problem) -> Cell | None:
    asked = problem.asked
    try:
        cell = problem.cell(question)
    except InputError:
        spellings = [(each, each) for each in asked]
        spellings += [(each.kind(*reversed(each.names)), each) for each in asked if each.kind.symmetric]
        fitting = {each for spelt, each in spellings if _folded(spelt.name) == _folded(question)}
        return fitting.pop() if len(fitting) == 1 else None
    return cell if cell in asked else None


def _folded(text: str) -> str:
    return "".join(text.casefold().replace(";", ",").split())
