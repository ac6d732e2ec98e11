"""The studio's long jobs. They run in a process apart, so they import no Streamlit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cfcore.background import report
from cfcore.course.work import saved_sets
from cfcore.errors import InputError
from cfcore.export import archives, formats
from cfcore.export.marks import Table, mark_papers
from cfcore.export.paper_formats import export_papers
from cfcore.export.papers import SET_FILE, draw_papers, read_papers, worksheets
from cfcore.export.progress import Progress
from cfcore.export.spreadsheet import tables_xlsx
from cfcore.labs.generator import generate_set
from cfcore.sheet.problem import Problem
from cfcore.tables.csv_files import csv_bytes
from cfcore.web.studio.file_store import DOWNLOADS

SAVED_FORMATS = ("worksheet", "xlsx")
"""Those whose answers come back to be marked."""


@dataclass(frozen=True)
class Draw:
    """A set that is yet to be drawn."""

    method: Any
    count: int
    seed: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Saved:
    """One of the owner's saved sets."""

    digest: str


Source = Draw | Saved | Sequence[Problem]


@dataclass(frozen=True)
class Made:
    token: str
    names: tuple[str, ...]
    """The files to download, with the zip of everything last."""
    is_saved: bool


@dataclass(frozen=True)
class Marked:
    token: str
    summary: str
    marks: Table
    mistakes: Table


def _progress(doing: str, start: float = 0, end: float = 1) -> Progress:
    """For work that takes a job from one share of its way to another."""
    return lambda done, total: report(f"{doing} {done:,} of {total:,}", start + (end - start) * done / total)


def print_document(owner: int, text: str, count: int, seed: str) -> Made:
    papers = draw_papers(text, count, seed, _progress("Drawing", end=0.5))
    files, _ = export_papers(papers, "worksheet", _progress("Writing", start=0.5))
    offered = {name: files[name] for name in files if name != SET_FILE} | {
        "papers.zip": archives.zipped(files)
    }
    return Made(DOWNLOADS.keep(owner, offered), tuple(offered), is_saved=False)


def export(owner: int, source: Source, form: str, tolerance: float | None = None) -> Made:
    if isinstance(source, Saved):
        source = saved_sets.problems_in(owner, source.digest)
    drawing = 0.5 if isinstance(source, Draw) else 0
    drawn = _drawn(source) if isinstance(source, Draw) else source
    problems = [archives.with_tolerance(problem, tolerance) for problem in drawn]
    files = formats.export(problems, form, _progress("Writing", start=drawing))
    main = {name: content for name, content in files.items() if "/" not in name}
    offered = main if len(problems) == 1 or form not in ("json", "xlsx") else {}
    offered[f"{form}-{problems[0].code}.zip"] = archives.zipped(files)
    is_saved = form in SAVED_FORMATS and saved_sets.keep(owner, problems)
    return Made(DOWNLOADS.keep(owner, offered), tuple(offered), is_saved)


def _drawn(draw: Draw) -> list[Problem]:
    archives.check_size(draw.count)
    problems, progress = [], _progress("Drawing", end=0.5)
    for problem in generate_set(draw.method, draw.count, draw.seed, **draw.options):
        problems.append(problem)
        progress(len(problems), draw.count)
    return problems


def mark(
    owner: int, answers: bytes | str, files: list[tuple[str, bytes]], tolerance: float | None = None
) -> Marked:
    """Mark papers against the set in these files, or else against this person's saved sets."""
    if not answers.strip():
        raise InputError("Add the answers first.")
    papers = read_papers(files) if files else worksheets(_every_saved_problem(owner))
    if not papers:
        raise InputError("Add the set that the papers came from.")
    marks = mark_papers(answers, papers, tolerance, _progress("Marking"))
    tables = marks.tables()
    token = DOWNLOADS.keep(
        owner, {"marks.xlsx": tables_xlsx(tables), "marks.csv": csv_bytes(tables["Marks"])}
    )
    return Marked(token, marks.summary, tables["Marks"], tables["Mistakes"])


def _every_saved_problem(owner: int) -> list[Problem]:
    sets = (saved_sets.problems_in(owner, saved.digest) for saved in saved_sets.listed(owner))
    return list(dict.fromkeys(problem for problems in sets for problem in problems))
