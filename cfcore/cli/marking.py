"""cflab mark."""

from pathlib import Path

import click

from cfcore.cli.files import FORCE, JSON, TOLERANCE, content_of, files_of_set, progress_bar, report, save
from cfcore.errors import InputError


@click.command()
@click.argument("answers")
@click.argument("problems", nargs=-1, required=True)
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Save as .xlsx or .csv.")
@TOLERANCE
@FORCE
@JSON
def mark(
    answers: str,
    problems: tuple[str, ...],
    out: Path | None,
    tolerance: float | None,
    force: bool,
    as_json: bool,
) -> None:
    """Mark a table of ANSWERS typed in from paper.

    Its columns are Student, Code, Q1, Q2 and so on, or Student, Code, Question and Answer.
    PROBLEMS is the set's folder, zip or problem files, or the folder of a document's papers.
    """
    from cfcore.export.marks import mark_papers
    from cfcore.export.papers import SET_FILE, read_papers
    from cfcore.export.spreadsheet import tables_xlsx
    from cfcore.tables.csv_files import csv_bytes

    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError("--out must end in .xlsx or .csv.")
    # A document's folder may also hold the problem files of its other exports.
    sources = [str(file) if (file := Path(each, SET_FILE)).is_file() else each for each in problems]
    with progress_bar("Marking") as progress:
        marks = mark_papers(content_of(answers), read_papers(files_of_set(sources)), tolerance, progress)
    if out:
        tables = marks.tables()
        save(
            {out: csv_bytes(tables["Marks"]) if out.suffix.lower() == ".csv" else tables_xlsx(tables)}, force
        )
    lines = []
    for paper in marks.papers:
        if paper.notes or not out:
            result = "not marked" if paper.mark is None else f"{paper.mark}/{paper.out_of}"
            cells = (*paper.who, paper.code, result, paper.diagnosis, *paper.notes)
            lines.append("  ".join(filter(None, cells)))
    report(marks.to_dict(), [*lines, marks.summary], as_json)


commands = [mark]
