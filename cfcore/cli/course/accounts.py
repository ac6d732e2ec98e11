"""Starting a course, and letting people in."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cfcore.cli.course.shared import FILE_OR_DASH, as_json, new_file, require_course
from cfcore.errors import InputError

if TYPE_CHECKING:
    from cfcore.course.accounts.people import Role


def _base_url() -> str:
    from cfcore.hosting import public_url

    return public_url() or "http://localhost:8501"


def _given(value: str | None, option: str, question: str) -> str:
    """Ask at a terminal for an option that was left out."""
    if value is None and not sys.stdin.isatty():
        raise click.UsageError(f"Missing option {option}.")
    return click.prompt(question) if value is None else value


def _print_link(url: str, lead: str, as_json: bool) -> None:
    advice = "It works once, while the app is being served, and for 30 days."
    click.echo(json.dumps({"link": url}) if as_json else f"{lead}\n\n  {url}\n\n{advice}")


@click.command()
@click.option("--name", help="The course's name.")
@click.option("--time-zone", "--timezone", help="The zone of its due dates, such as Europe/London.")
@click.option("--email", default="", help="What the instructor signs in with; otherwise “instructor”.")
@click.option("--instructor", default="", help="The instructor's name.")
@as_json
def init(name: str | None, time_zone: str | None, email: str, instructor: str, as_json: bool) -> None:
    """Start a course, and print the instructor's one-time link."""
    from cfcore.course.roster import membership

    base = _base_url()
    name = _given(name, "--name", "Course name")
    time_zone = _given(time_zone, "--time-zone", "Time zone, such as Europe/London")
    path = membership.start_course(name, time_zone, instructor, email)
    _print_link(
        base + path, "The course is ready. Run “cflab serve”, then choose your password here:", as_json
    )


@click.command()
@click.argument("email")
@click.option("--name", default="")
@click.option(
    "--role", type=click.Choice(["student", "ta", "instructor"]), default="student", show_default=True
)
@click.option("--section", default="")
@as_json
def add(email: str, name: str, role: "Role", section: str, as_json: bool) -> None:
    """Add one person, and print their one-time link."""
    from cfcore.course.roster import membership
    from cfcore.course.roster.reading import Entry

    base = _base_url()
    person, path = membership.add(None, role, Entry(name=name, email=email, section=section))
    _print_link(base + path, f"Send this link to {person.label}:", as_json)


@click.command()
@click.argument("who")
@as_json
def reset(who: str, as_json: bool) -> None:
    """End someone's password and sign-ins, and print a new link.

    WHO is an email, username or student id. This is how a locked-out instructor gets back in.
    """
    from cfcore.course.accounts import invitations, people
    from cfcore.course.database import connections

    base = _base_url()
    require_course()
    with connections.reading() as connection:
        found = people.known_as(connection, who) or people.known_as(connection, who, dropped=True)
    if len(found) != 1:
        raise InputError(
            f"{'Several people have' if found else 'Nobody has'} the email, username or id “{who}”."
        )
    _print_link(base + invitations.reset(None, found[0].id), f"A new link for {found[0].label}:", as_json)


@click.command("invitations")
@click.option("--section", default="", help="Only this section.")
@click.option("--out", type=FILE_OR_DASH, default="-", help="Where to write the CSV file.")
def invite(section: str, out: Path) -> None:
    """Write a mail-merge file of links for students who have not signed in."""
    from cfcore.course.accounts import invitations

    require_course()
    with new_file(out, replace=True) as written:
        written.write(content := invitations.mail_merge(None, _base_url(), section))
    if str(out) != "-":
        click.echo(f"Links written to {out}: {content.count(b'/invitation/')}.")


@click.command("mail")
@click.option("--invite", is_flag=True, help="Invite the students who have had no invitation by mail.")
@click.option("--remind", is_flag=True, help="Invite again those who have had one, but have not signed in.")
@click.option("--section", default="", help="Invite or remind only this section.")
def mail(invite: bool, remind: bool, section: str) -> None:
    """Send the mail that is waiting or has failed, and list what did not go."""
    from cfcore.course.mail import delivery, letters, smtp

    smtp.settings()
    require_course()
    letters.try_again(None)
    if remind:
        click.echo(f"Reminders to send: {letters.invite(None, section, again=True)}.")
    if invite:
        click.echo(f"Invitations to send: {letters.invite(None, section)}.")
        if left_out := letters.absent(None, section).without_email:
            click.echo(
                f"Without an email address: {len(left_out)}. “cflab course invitations” has their links."
            )
    while any(each.state == "waiting" and not each.error for each in letters.listed(None)):
        if not delivery.deliver():  # the running server has taken the rest
            break
    mailed = letters.listed(None)
    click.echo(f"Sent so far: {sum(each.state == 'sent' for each in mailed)} of {len(mailed)}.")
    if stuck := [f"{each.person.label}: {each.error}" for each in mailed if each.error]:
        click.echo("\n".join(stuck))
        raise InputError(f"Messages that have not gone: {len(stuck)}.")


commands = [init, add, reset, invite, mail]
