"""The commands that write a set of problems or papers to a folder: generate and export."""

import json
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cfcore.cli.files import FORCE, JSON, TOLERANCE, files_of_set, method_in, progress_bar, save
from cfcore.errors import InputError

if TYPE_CHECKING:
    from cfcore.export.papers import Paper
    from cfcore.sheet.problem import Problem

Command = TypeVar("Command", bound=Callable[..., Any])


def _exporting(command: Command) -> Command:
    folder = click.Path(file_okay=False, path_type=Path)
    forms = click.Choice(["json", "worksheet", "xlsx", "moodle", "qti"])
    options = (
        click.option("--out", type=folder, required=True, help="The folder to write to."),
        click.option(
            "--format",
            "forms",
            type=forms,
            multiple=True,
            default=["json"],
            help="Repeatable. [default: json]",
        ),
        *(TOLERANCE, FORCE, JSON),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("lab")
@click.option("--count", type=int, default=1, show_default=True, help="How many problems.")
@click.option("--seed", help="The same seed and options give the same set. [default: a new one]")
@click.option("--items", type=int, help="How many movies.")
@click.option("--users", type=int, help="How many users.")
@click.option("--density", type=float, help="The share of cells that are rated, from 0.2 to 1.")
@click.option("--scale", type=(float, float), metavar="LOW HIGH", help="The lowest and highest rating.")
@click.option("--likes", type=int, help="How many movies the new user likes.")
@click.option("--neighbours", type=int, help="How many neighbours are used.")
@click.option("--asked", type=int, help="How many cells are asked.")
@click.option(
    "--difficulty", type=click.Choice(["easy", "medium", "hard"]), help="Easy has friendly numbers."
)
@click.option("--labels", type=click.Choice(["plain", "titles"]), help="M1 and U1, or invented names.")
@_exporting
def generate(lab: str, count: int, seed: str | None, **options: Any) -> None:
    """Draw certified problems, and export them.

    LAB is a lab's name, or a JSON file of conventions such as {"values": "binarised", "neighbours": 2}.
    """
    from cfcore.background import WORTH_SHARING_OUT, on_every_core

    if count >= WORTH_SHARING_OUT:
        on_every_core("cfcore.labs.generator")  # so that its workers load the engine while this process does
    from cfcore.export.archives import check_size
    from cfcore.labs.generator import generate_set

    exporting = {name: options.pop(name) for name in ("out", "forms", "tolerance", "force", "as_json")}
    if set(exporting["forms"]) != {"json"}:
        check_size(count)
    seed = _seed(seed)
    problems = []
    with progress_bar("Drawing") as progress:
        for problem in generate_set(method_in(lab), count, seed, every_core=True, **options):
            problems.append(problem)
            progress(len(problems), count)
    _export_problems(problems, **exporting, seed=seed)


@click.command()
@click.argument("problems", nargs=-1, required=True)
@click.option("--count", type=int, help="For a document: how many papers. [default: 1]")
@click.option("--seed", help="For a document: the same seed gives the same papers. [default: a new one]")
@_exporting
def export(problems: tuple[str, ...], count: int | None, seed: str | None, **exporting: Any) -> None:
    """Export PROBLEMS: problem files, a set's folder or zip, or a lab's name. Or export one document.

    With --count or --seed, a lab's name stands for its document, with a problem drawn for each paper.
    """
    from cfcore.documents import shipped
    from cfcore.export.archives import read_problems
    from cfcore.labs.examples import LABS

    is_drawn = count is not None or seed is not None
    names = shipped.texts().keys() - (() if is_drawn else LABS)
    if not any(Path(each).suffix.lower() in (".md", ".markdown") or each in names for each in problems):
        if is_drawn:
            raise InputError("--count and --seed are for a document. To draw problems, use cflab generate.")
        _export_problems(read_problems(files_of_set(problems)), **exporting)
    elif len(problems) > 1 or exporting.pop("tolerance") is not None:
        raise InputError("Export one document at a time, and set any tolerance inside it.")
    else:
        text = shipped.text_of(problems[0], drawn=True)
        _export_document(text, 1 if count is None else count, _seed(seed), **exporting)


def _seed(given: str | None) -> str:
    return str(secrets.randbelow(10**9)) if given is None else given


def _export_problems(
    problems: Sequence["Problem"], forms: Sequence[str], tolerance: float | None, **writing: Any
) -> None:
    from cfcore.export import archives, formats

    problems = [archives.with_tolerance(problem, tolerance) for problem in problems]
    files: dict[str, bytes] = {}
    for form in dict.fromkeys(forms):
        with progress_bar(f"Writing {form}") as progress:
            files |= formats.export(problems, form, progress)
    _write(files, problems, "problem", **writing)


def _export_document(text: str, count: int, seed: str, forms: Sequence[str], **writing: Any) -> None:
    from cfcore.export.paper_formats import export_papers
    from cfcore.export.papers import draw_papers

    with progress_bar("Drawing") as progress:
        papers = draw_papers(text, count, seed, progress)
    files: dict[str, bytes] = {}
    notes = []
    for form in dict.fromkeys(forms):
        with progress_bar(f"Writing {form}") as progress:
            made, left_out = export_papers(papers, form, progress)
        files |= made
        notes += left_out
    _write(files, papers, "paper", seed=seed, notes=notes, **writing)


def _write(
    files: dict[str, bytes],
    exported: Sequence["Problem | Paper"],
    noun: str,
    out: Path,
    force: bool,
    as_json: bool,
    seed: str | None = None,
    notes: Sequence[str] = (),
) -> None:
    save({out / name: content for name, content in files.items()}, force)
    if as_json:
        codes, paths = [each.code for each in exported], [str(out / name) for name in files]
        report = {"seed": seed, "codes": codes, "files": paths}
        click.echo(json.dumps(report | {"notes": notes} if noun == "paper" else report, indent=2))
        return
    plural, drawn = "s" if len(exported) > 1 else "", f", from seed {seed}" if seed else ""
    click.echo("\n".join([*notes, f"Wrote {len(exported):,} {noun}{plural} to {out}{drawn}."]))


commands = [generate, export]
