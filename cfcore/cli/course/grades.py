"""`cflab course grades`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from cfcore.cli.course.records import as_json, new_file, require_course

if TYPE_CHECKING:
    from cfcore.course.records.filling import Download, Target

_LARGEST = 50 * 2**20


@click.command()
@click.option(
    "--format",
    "lms",
    type=click.Choice(["canvas", "moodle", "blackboard", "brightspace", "csv"], case_sensitive=False),
    help="Default: csv, or that of the file to fill in.",
)
@click.option("--assignment", "wanted", multiple=True, help="A title or number. Default: all published.")
@click.option("--section", default="", help="Only this section.")
@click.option("--fill", type=click.File("rb"), help="Your own download from the LMS, to take its columns.")
@click.option(
    "--column", "columns", multiple=True, metavar="ASSIGNMENT=COLUMN", help="Where --fill puts one."
)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Default: standard output.")
@as_json
def grades(
    lms: str | None,
    wanted: tuple[str, ...],
    section: str,
    fill: BinaryIO | None,
    columns: tuple[str, ...],
    out: Path | None,
    as_json: bool,
) -> None:
    """Write the marks in a file that an LMS imports.

    A missing mark is an empty cell. Students who cannot be matched are left out, and listed.
    """
    from cfcore.course.records import filling, grade_files

    require_course()
    marks = grade_files.marks(None, [_assignment(name) for name in wanted], section)
    if fill:
        download = filling.read_download(fill.read(_LARGEST))
        if lms not in (None, download.lms):
            raise ValueError(f"{fill.name} looks like a file from {grade_files.FORMATS[download.lms].name}.")
        lms = download.lms
        file = filling.fill_in(
            download, marks, dict(_placed(pair, marks.titles, download) for pair in columns)
        )
    elif columns:
        raise ValueError("--column goes with --fill.")
    else:
        file = grade_files.FORMATS[lms := lms or "csv"].write(marks)
    content = grade_files.hand_over(None, lms, file)
    if out or not as_json:
        with new_file(out or Path("-"), replace=True) as written:
            written.write(content)
    if as_json:
        rows = [
            {"student": student.label, "points": {c.title: c.points.get(student.id) for c in marks.columns}}
            for student in marks.students
        ]
        unmatched = [student.label for student in file.unmatched]
        click.echo(json.dumps({"students": rows, "unmatched": unmatched, "notes": file.notes}, indent=2))
        return
    left_out = [f"Left out: {student.label}" for student in file.unmatched]
    for line in (*file.notes, *left_out, *([file.why_unmatched] if left_out else [])):
        click.echo(line, err=True)


def _assignment(name: str) -> int:
    from cfcore.course import assignments

    everything = assignments.listed(drafts=True)
    found = [each.id for each in everything if each.title.casefold() == name.strip().casefold()]
    found = found or [each.id for each in everything if str(each.id) == name]
    if len(found) != 1:
        known = "; ".join(f"{each.id}, {each.title}" for each in everything) or "none"
        raise ValueError(f"“{name}” does not name one assignment. By number, there are: {known}.")
    return found[0]


def _placed(pair: str, titles: list[str], download: "Download") -> tuple[str, "Target"]:
    title = next((title for title in titles if pair.casefold().startswith(f"{title.casefold()}=")), None)
    if title is None:
        raise ValueError(f"Write --column as ASSIGNMENT=COLUMN, such as “{titles[0]}=Homework 1”.")
    name = pair[len(title) + 1 :]
    exact = (target for target in download.targets if download.layout.headings[target.at] == name)
    if (target := next(exact, None) or download.target_for(name)) is None:
        known = "; ".join(download.layout.headings[target.at] for target in download.targets[:12])
        raise ValueError(f"“{name}” does not name one column for points. The file has: {known}.")
    return title, target


commands = [grades]
