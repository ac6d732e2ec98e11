"""How long a real server takes to redraw the pipeline page after each control moves.

    python benchmarks/pipeline.py [--rounds N] [--json]

A time runs from sending the change over the page's websocket to the last message of the redraw. Each round
holds out new ratings, so no move finds its results left over from an earlier round.
"""

import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import click
import httpx
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

GOALS_MS = {"example": 150, "30 × 30": 1000}
RIDGES = ("0.1", "0.25", "0.5", "1", "2", "3", "5", "10")
FOLDS = ("The least-squares system", "Further back", "The curve as a table", "The arithmetic of all three")


@contextmanager
def serving():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"CFLAB_DATA": folder, "CFLAB_DATABASE_URL": "", "CFLAB_PUBLIC_URL": ""}
        command = [sys.executable, "-m", "cfcore", "serve", "--port", str(port)]
        server = psutil.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL)
        try:
            for _ in range(600):
                with suppress(httpx.TransportError):
                    page = httpx.get(f"http://127.0.0.1:{port}/pipeline", trust_env=False)
                    break
                time.sleep(0.1)
            else:
                raise click.ClickException("The server did not start.")
            yield server, port, "; ".join(map("=".join, page.cookies.items()))
        finally:
            server.kill()
            server.wait()


class Tab:
    """As much of a browser as it takes to move a control."""

    def __init__(self, server, websocket):
        self.server, self.websocket = server, websocket
        self.controls, self.page = {}, ""
        self.redraw(BackMsg())

    def move(self, label, **value):
        widget, fragment = next(found for name, found in self.controls.items() if name.startswith(label))
        message = BackMsg()
        message.rerun_script.fragment_id = fragment
        message.rerun_script.widget_states.widgets.add(id=widget, **value)
        return self.redraw(message)

    def redraw(self, message):
        """Milliseconds on the clock, and of the server's CPU."""
        message.rerun_script.page_name, message.rerun_script.page_script_hash = "pipeline", self.page
        started, cpu = time.perf_counter(), sum(self.server.cpu_times()[:2])
        self.websocket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(self.websocket.recv(timeout=60))
            if reply.HasField("navigation"):
                self.page = reply.navigation.page_script_hash
            if reply.HasField("delta"):
                self._note(reply.delta)
            if reply.HasField("script_finished") and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN:
                return 1000 * (time.perf_counter() - started), 1000 * (sum(self.server.cpu_times()[:2]) - cpu)

    def _note(self, delta):
        holder = delta.add_block if delta.HasField("add_block") else delta.new_element
        kind = holder.WhichOneof("type")
        part = getattr(holder, kind) if kind else None
        if kind == "exception" or (kind == "alert" and part.format == part.ERROR):
            raise click.ClickException(f"The page failed: {part}")
        if hasattr(part, "label") and getattr(part, "id", ""):
            self.controls[part.label] = part.id, delta.fragment_id


def large_matrix(size=30):
    generator = random.Random(30)
    rows = [[generator.choice("1234512345-") for _ in range(size)] for _ in range(size)]
    return "\n".join(map(",".join, rows))


def moves(turn, most):
    """Each control with a value other than its last. L is near its largest, which costs most."""

    def either(*options):
        return {"string_array_value": {"data": [options[turn % 2]]}}

    return {
        "User 1 rates A": {"double_array_value": {"data": [1 + turn / 2]}},
        "Hold out a random fifth": {"trigger_value": True},
        "Ridge": {"string_array_value": {"data": [RIDGES[turn]]}},
        "Neighbours, L": {"double_array_value": {"data": [most - turn % 2]}},
        "Compare": either("Users", "Movies"),
        "Rank by": either("Signed, d", "Absolute, |d|"),
        "Weights": either("Equal", "Cosine, d"),
        "Movie": {"string_value": f"M{1 + turn % 3}"},
        "Predict this movie for": {"string_value": f"U{1 + turn % 2}"},
    }


def measure(rounds):
    with serving() as (server, port, cookies):
        for matrix, goal in GOALS_MS.items():
            for folds in ("closed", "open"):
                with connect(
                    f"ws://127.0.0.1:{port}/_stcore/stream",
                    subprotocols=["streamlit"],
                    additional_headers={"Cookie": cookies},
                    max_size=None,
                    proxy=None,
                ) as websocket:
                    tab = Tab(server, websocket)
                    if matrix != "example":
                        tab.move("Ratings, typed", string_value=large_matrix())
                        tab.move("Use these ratings", trigger_value=True)
                    for fold in FOLDS if folds == "open" else ():
                        tab.move(fold, bool_value=True)
                    times = {}
                    for turn in range(rounds):
                        for label, value in moves(turn, 4 if matrix == "example" else 29).items():
                            times.setdefault(label, []).append(tab.move(label, **value))
                for label, taken in times.items():
                    clock, cpu = zip(*taken, strict=True)
                    yield {
                        "matrix": matrix,
                        "folds": folds,
                        "control": label,
                        "median_ms": round(statistics.median(clock)),
                        "worst_ms": round(max(clock)),
                        "mean_cpu_ms": round(statistics.mean(cpu)),
                        "goal_ms": goal,
                    }


@click.command(help=__doc__)
@click.option("--rounds", default=6, type=click.IntRange(1, len(RIDGES)), help="Moves of each control.")
@click.option("--json", "as_json", is_flag=True)
def main(rounds, as_json):
    rows = list(measure(rounds))
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    for row in [[name.replace("_", " ") for name in rows[0]], *(row.values() for row in rows)]:
        click.echo("{:<9}{:<8}{:<25}{:>10}{:>10}{:>13}{:>9}".format(*row))


if __name__ == "__main__":
    main()
