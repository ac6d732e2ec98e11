"""cflab check."""

import click

from cfcore.cli.files import JSON, report


@click.command()
@click.argument("document")
@JSON
def check(document: str, as_json: bool) -> None:
    """Check DOCUMENT, a Markdown file or a shipped document's name, and list its parts with their keys."""
    from cfcore.documents.outline import outline
    from cfcore.documents.reading import read_document
    from cfcore.documents.shipped import text_of

    read = read_document(text_of(document))
    parts = outline(read, read.sample())
    lines = [
        f"{number}. {part['kind']}, line {part['line']}, points {part['points']:g}: {part['key']}"
        for number, part in enumerate(parts, 1)
    ]
    lines.append(f"The document is sound. Parts: {len(parts)}. Points: {read.points:g}.")
    report({"title": read.title, "points": read.points, "parts": parts}, lines, as_json)


commands = [check]
