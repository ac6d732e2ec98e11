"""Each way to export a document's papers, as named files."""

from collections.abc import Sequence

from cfcore.documents.parts import Part
from cfcore.documents.problem_part import ProblemPart
from cfcore.errors import InputError
from cfcore.export.formats import Files, export
from cfcore.export.papers import SET_FILE, Paper, set_file
from cfcore.export.printing import printed_files
from cfcore.export.progress import Progress, no_progress
from cfcore.sheet.words import listed


def export_papers(
    papers: Sequence[Paper], form: str, progress: Progress = no_progress
) -> tuple[Files, list[str]]:
    """The files of one format, and a sentence on each thing that the format cannot carry."""
    if form == "worksheet":
        return printed_files(papers, progress) | {SET_FILE: set_file(papers)}, []
    parts = papers[0].document.parts
    problems = [part for part in parts if isinstance(part, ProblemPart)]
    # The other formats lay a problem out as a whole lab, which would show what the part hides.
    carried = [part for part in problems if form == "json" or (part.formulas and not part.hides)]
    left_out: dict[str, Sequence[Part]] = {
        "as it carries only problem parts": [part for part in parts if part not in problems],
        "as it would show the hidden steps or formulas": [part for part in problems if part not in carried],
    }
    notes = [f"The {form} export leaves out {_named(some)}, {why}." for why, some in left_out.items() if some]
    if not carried:
        advice = 'Use --format worksheet, or show a problem whole with other_steps = "given".'
        raise InputError(" ".join([*notes, "That is all of them.", advice]))
    files: Files = {}
    for part in carried:
        own = list(dict.fromkeys(paper.problem(part) for paper in papers))
        folder = f"question-{part.key}/" if len(parts) > 1 else ""
        files |= {folder + name: content for name, content in export(own, form, progress).items()}
    return files, [*notes, f"The {form} export has our own wording, and not the document's prose or points."]


def _named(parts: Sequence[Part]) -> str:
    return f"question{'s' if parts[1:] else ''} {listed([part.key for part in parts])}"
