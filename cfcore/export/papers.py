"""One student's copy of a document, on paper. A worksheet is the paper of a lab's document."""

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

from cfcore.documents import shipped
from cfcore.documents.document import Copy, Document
from cfcore.documents.one_box import stored_problem
from cfcore.documents.parts import Part
from cfcore.documents.problem_part import ProblemPart
from cfcore.documents.reading import read_document
from cfcore.errors import InputError
from cfcore.export import archives
from cfcore.export.progress import Progress, no_progress, reporting
from cfcore.export.questions import labels, title
from cfcore.sheet.cell import Cell
from cfcore.sheet.problem import Problem, code_of

SET_FILE = "papers.json"
MOST_PAPERS = 1000
_FORMAT = 1
_MOST_REDRAWS = 20


class Question(NamedTuple):
    """One box on a paper."""

    label: str
    part: Part
    cell: Cell


@dataclass(frozen=True, eq=False)
class Paper:
    document: Document
    number: int
    copy: Copy
    code: str
    noun: str = "paper"

    def problem(self, part: Part) -> Problem:
        own = part.tolerance if isinstance(part, ProblemPart) else None
        return self.copy[part.key] if own is None else replace(self.copy[part.key], tolerance=own)

    def labels(self, part: Part) -> dict[Cell, str]:
        """Q1, Q2 and so on where the paper has one part. Among several, part 3 has Q3, or Q3.a and Q3.b."""
        cells = labels(self.copy[part.key])
        if len(self.document.parts) == 1:
            return cells
        if len(cells) == 1:
            return dict.fromkeys(cells, f"Q{part.key}")
        letters = (ascii_lowercase[at % 26] * (at // 26 + 1) for at in range(len(cells)))
        return {cell: f"Q{part.key}.{letter}" for cell, letter in zip(cells, letters, strict=True)}

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By label."""
        parts = self.document.parts
        return {
            label: Question(label, part, cell) for part in parts for cell, label in self.labels(part).items()
        }


def worksheets(problems: Iterable[Problem]) -> list[Paper]:
    """Each problem in its lab's document, without the story and at a point a box. It keeps its own code."""
    papers = []
    for number, problem in enumerate(problems, 1):
        (part,) = shipped.lab(problem.method.preset).parts
        part = replace(part, intro="", prose="", points=len(problem.ask))
        document = Document(title(problem), (part,))
        papers.append(Paper(document, number, {part.key: problem}, problem.code, "worksheet"))
    return papers


def draw_papers(text: str, count: int, seed: str, progress: Progress = no_progress) -> list[Paper]:
    """No two have the same drawn problems. A longer set with the same seed begins with the shorter."""
    if not 1 <= count <= MOST_PAPERS:
        raise InputError(f"Print from 1 to {MOST_PAPERS:,} papers.")
    document, papers, seen = read_document(text), [], set()
    document.sample()  # so that printing refuses just what a check does
    for number in reporting(range(1, count + 1), progress):
        for again in range(_MOST_REDRAWS):
            copy = document.copy(f"{seed}/{number}/{again}")
            drawn = tuple(copy[part.key].fingerprint for part in document.drawn_parts)
            if not drawn or drawn not in seen:
                break
        else:
            raise InputError(f"Only {number - 1:,} different papers were found. Draw larger problems.")
        seen.add(drawn)
        papers.append(_paper(document, number, copy))
    return papers


def _paper(document: Document, number: int, copy: Copy) -> Paper:
    content = json.dumps([document.text, number, [problem.digest for problem in copy.values()]])
    digest = base64.b32encode(hashlib.sha256(content.encode()).digest()).decode()
    return Paper(document, number, copy, code_of(digest))


def set_file(papers: Sequence[Paper]) -> bytes:
    """All that is needed to mark a document's papers."""
    copies = [{key: problem.to_dict() for key, problem in paper.copy.items()} for paper in papers]
    return json.dumps({"format": _FORMAT, "document": papers[0].document.text, "papers": copies}).encode()


def read_papers(files: Iterable[tuple[str, bytes]]) -> list[Paper]:
    """The papers that were exported with these named files: problem files, a set file, or zips of either."""
    papers, problem_files = [], []
    for name, content in archives.unzipped(files):
        if archives.is_set_file(name):
            papers += _from_set_file(content)
        else:
            problem_files.append((name, content))
    return papers + worksheets(archives.read_problems(problem_files) if problem_files or not papers else ())


def _from_set_file(content: bytes) -> list[Paper]:
    try:
        if len(content) > archives.LARGEST_ZIP or (data := json.loads(content))["format"] != _FORMAT:
            raise InputError(f"This {SET_FILE} is too large, or from a newer CF Lab.")
        document = read_document(data["document"])
        return [
            _paper(document, number, {part.key: stored_problem(copy[part.key]) for part in document.parts})
            for number, copy in enumerate(data["papers"], 1)
        ]
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"This is not the {SET_FILE} that was written with the papers.") from None
