"""Each way to export a set of problems, as named files."""

from collections.abc import Sequence

from cfcore.errors import InputError
from cfcore.export import archives
from cfcore.export.progress import Progress, no_progress, reporting
from cfcore.sheet.problem import Problem

Files = dict[str, bytes]

MOST_CELLS = 150_000
"""Rated or not, over all the matrices of a set."""


def export(problems: Sequence[Problem], form: str, progress: Progress = no_progress) -> Files:
    """The files of one format. The problems always go with them, since marking needs those."""
    if form not in FORMATS:
        raise InputError(f"There is no format {form!r}. Choose from {', '.join(FORMATS)}.")
    if form == "json":
        return _json(problems)
    archives.check_size(len(problems))
    if sum(len(each.givens.rows) * len(each.givens.columns) for each in problems) > MOST_CELLS:
        raise InputError(
            f"The matrices of a set may have {MOST_CELLS:,} cells in all. Export fewer at a time."
        )
    problem_files = {f"problems/{name}": content for name, content in _json(problems).items()}
    return FORMATS[form](problems, progress) | problem_files


# Each writer is imported when it is wanted, so that JSON does not wait for the others.


def _json(problems: Sequence[Problem], progress: Progress = no_progress) -> Files:
    named = zip(archives.stems(problems), reporting(problems, progress), strict=True)
    return {f"{stem}.json": archives.problem_json(problem) for stem, problem in named}


def _worksheets(problems: Sequence[Problem], progress: Progress) -> Files:
    from cfcore.export.papers import worksheets
    from cfcore.export.printing import printed_files

    return printed_files(worksheets(problems), progress)


def _workbooks(problems: Sequence[Problem], progress: Progress) -> Files:
    from cfcore.export.workbooks import workbooks

    files = {}
    for problem, stem in zip(reporting(problems, progress), archives.stems(problems), strict=True):
        files[f"follow-along-{stem}.xlsx"], files[f"solutions-{stem}.xlsx"] = workbooks(problem)
    return files


def _moodle(problems: Sequence[Problem], progress: Progress) -> Files:
    from cfcore.export.moodle import moodle_xml

    return {"moodle.xml": moodle_xml(reporting(problems, progress))}


def _canvas(problems: Sequence[Problem], progress: Progress) -> Files:
    from cfcore.export.canvas import qti_package

    return {"canvas-qti.zip": qti_package(reporting(problems, progress))}


FORMATS = {"json": _json, "worksheet": _worksheets, "xlsx": _workbooks, "moodle": _moodle, "qti": _canvas}
