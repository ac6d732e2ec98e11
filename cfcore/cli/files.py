"""What the commands have in common: options, reports, and reading and writing files."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from cfcore.errors import InputError

JSON = click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
FORCE = click.option("--force", is_flag=True, help="Replace files that are there already and differ.")
TOLERANCE = click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    help="Added to each side of the accepted range. [default: the problem's own, usually 0.01]",
)


def printable(line: str) -> str:
    """Without control characters, since what a file holds may not steer the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in line)


def report(facts: object, lines: Iterable[str], as_json: bool) -> None:
    """Print the facts for a program, or the lines for a person."""
    click.echo(json.dumps(facts, indent=2) if as_json else "\n".join(map(printable, lines)))


def content_of(path: str) -> bytes:
    from cfcore.export.archives import LARGEST_ZIP

    with click.open_file(path, "rb") as file:
        content: bytes = file.read(LARGEST_ZIP + 1)
    if len(content) > LARGEST_ZIP:
        raise InputError(f"{path} is larger than {LARGEST_ZIP >> 20} MB, which is the limit.")
    return content


def problem_in(source: str) -> bytes:
    """The content of a problem file or of a set's zip, or the fixed example of the lab of this name."""
    from cfcore.export.archives import problem_json
    from cfcore.labs.examples import LABS, example

    path = Path(source)
    if source in LABS and not path.is_file():
        return problem_json(example(source))
    if not (source == "-" or path.suffix or path.exists()):
        raise InputError(f"No file or lab is called “{source}”. The labs are {', '.join(LABS)}.")
    if path.suffix.lower() == ".md" and path.is_file():
        raise InputError(
            f"{source} is a document. For its keys, use cflab check. "
            "To mark its papers, give the folder that they were exported to."
        )
    return content_of(source)


def method_in(source: str) -> Any:
    from cfcore.sheet.family import families, method_of
    from cfcore.sheet.problem_file import read_json

    is_preset = any(source in family.presets for family in families().values())
    if is_preset or not (Path(source).suffix or Path(source).is_file()):
        return method_of(source)
    settings = read_json(content_of(source), "The method file")
    return method_of(settings.get("method", settings) if isinstance(settings, dict) else settings)


def files_of_set(sources: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file that these stand for: a file, a set's folder or a lab's name."""
    from cfcore.export.archives import is_problem_file

    for source in sources:
        if Path(source).is_dir():
            folder = Path(source, "problems") if Path(source, "problems").is_dir() else Path(source)
            paths = sorted(str(path) for path in folder.iterdir() if is_problem_file(path.name))
            yield from ((path, content_of(path)) for path in paths)
        else:
            yield source, problem_in(source)


def save(files: Mapping[Path, bytes], force: bool) -> None:
    """All of them, or none if one would replace something else."""
    for path, content in files.items():
        if not force and path.exists() and path.read_bytes() != content:
            raise InputError(
                f"{path} is there already and differs, so nothing was written. "
                "Choose another --out, or add --force."
            )
    for folder in {path.parent for path in files}:
        folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal."""
    with click.progressbar(length=100, label=label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield lambda done, total: bar.update(100 * done // total - bar.pos)
