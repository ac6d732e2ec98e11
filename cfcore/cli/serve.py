"""`cflab serve`."""

import os
import signal
import socket
import sys
import tempfile
from ipaddress import ip_address

import click

from cfcore import memory
from cfcore.errors import InputError

LOOPBACK = "127.0.0.1"


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8501, show_default=True)
@click.option("--host", default=LOOPBACK, show_default=True, help="0.0.0.0 lets other machines connect.")
@click.option("--demo", is_flag=True, help="Open a throw-away course with a simulated class.")
def serve(port: int, host: str, demo: bool) -> None:
    """Serve the app.

    Behind a proxy, set CFLAB_PUBLIC_URL to the address that people use.
    """
    host = LOOPBACK if host == "localhost" else host
    if demo and host not in (LOOPBACK, "::1"):
        raise InputError("The demo signs people in without passwords, so it listens on this machine only.")
    address = _check_address(host, port)
    if not demo:
        return _run(host, port, address)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the folder is still removed
    with tempfile.TemporaryDirectory(prefix="cflab-demo-", ignore_cleanup_errors=True) as folder:
        os.environ["CFLAB_DATA"] = folder
        for setting in ("CFLAB_DATABASE_URL", "CFLAB_PUBLIC_URL", "CFLAB_SMTP_URL"):
            os.environ.pop(setting, None)
        _open_demo(address)
        return _run(host, port, address)


def _check_address(host: str, port: int) -> str:
    """The address to browse, once the port is known to be free."""
    try:
        ip = ip_address(host)
    except ValueError:
        raise InputError(f"--host takes an IP address, such as 0.0.0.0, and “{host}” is not one.") from None
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ip.version == 6 else socket.AF_INET
        ).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Try another --port.") from None
    name = "localhost" if host == LOOPBACK or ip.is_unspecified else f"[{ip}]" if ip.version == 6 else host
    return f"http://{name}:{port}"


def _open_demo(address: str) -> None:
    from cfcore.course.demo import demo_course
    from cfcore.web.routes.demo import link_for

    click.echo("Simulating a class…")
    people = demo_course.populate()
    click.echo("Each link signs you in. Everything is thrown away when you stop the server.\n")
    for label, person in people.items():
        click.echo(f"  {label:<{max(map(len, people))}}  {address}{link_for(person)}")
    click.echo()


def _run(host: str, port: int, address: str) -> None:
    memory.collect_seldom()  # or a fifth of the time that the imports take goes on collections
    from streamlit.web.cli import main as streamlit

    from cfcore import hosting
    from cfcore.course.database import connections
    from cfcore.course.mail import smtp
    from cfcore.web.sitemap import SITE

    connections.engine()  # a database that cannot be opened is reported now, in one line
    if smtp.is_on():
        smtp.settings()  # and so is a mistake in these
    hosting.framed_by()  # and so is a setting that cannot be used
    if not hosting.keeps_data():
        click.echo(hosting.WIPED, err=True)
    click.echo(f"CF Lab is at {hosting.public_url() or address} (Ctrl+C stops it)")
    options = [f"--server.address={host}", f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    streamlit(["run", str(SITE / "app.py"), *options], prog_name="streamlit", standalone_mode=False)


commands = [serve]
