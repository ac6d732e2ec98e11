"""`cflab room`."""

import json

import click


@click.group()
def room() -> None:
    """Run a class in groups, with a join code. It needs no course."""


@room.command("open")
@click.argument("lab")
@click.option("--hours", type=float, default=4, show_default=True, help="How long the code works.")
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8501, show_default=True, help="That of `cflab serve`."
)
@click.option("--json", "as_json", is_flag=True, help="Report as JSON.")
def open_room(lab: str, hours: float, port: int, as_json: bool) -> None:
    """Open a room for LAB, a Markdown file or a shipped document, such as item-cosine or discussion."""
    from cfcore.course.rooms import rooms
    from cfcore.documents.shipped import text_of
    from cfcore.hosting import public_url

    site = public_url() or f"http://localhost:{port}"
    opened, token = rooms.open_room(text_of(lab, drawn=True), hours=hours)
    host_url = f"{site}/host/{token}"
    if as_json:
        links = {"host_url": host_url, "projector_url": f"{site}/projector/{opened.projector_key}"}
        click.echo(
            json.dumps({"code": opened.code, **links, "ends_at": opened.ends_at.isoformat()}, indent=2)
        )
        return
    click.echo(f"Room {opened.code} is open for {hours:g} hour{'' if hours == 1 else 's'}.")
    click.echo(f"\nYour screen, with the QR code to project. Keep this link to yourself:\n  {host_url}")
    if not public_url():
        click.echo(
            "\nPhones can reach this computer only if it serves the network that they are on:"
            f"\n  cflab serve --host 0.0.0.0{'' if port == 8501 else f' --port {port}'}"
            "\nYour screen then shows the address that they should use."
        )


commands = [room]
