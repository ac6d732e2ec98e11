"""Runs a command as if every core were slower, to see how much room a goal has.

On each core, a process of real-time priority takes its share of every 2 ms. That needs Linux and root.
Waits grow as they would on slower cores, but CPU times do not.
"""

import multiprocessing
import os
import subprocess
import sys
import time

import click

PERIOD, LEAST_REST = 0.002, 0.0002  # seconds
LONGEST = 1800  # seconds


def take_a_share(core: int, share: float, parent: int) -> None:
    os.sched_setaffinity(0, {core})
    start = time.monotonic()
    end = start + LONGEST
    while start < end and os.getppid() == parent:
        while time.monotonic() < start + share * PERIOD:
            pass
        start += PERIOD
        time.sleep(max(LEAST_REST, start - time.monotonic()))
        start = max(start, time.monotonic() - PERIOD)


@click.command(help=__doc__, context_settings={"allow_interspersed_args": False})
@click.argument("times", type=click.FloatRange(1, 4))
@click.argument("command", nargs=-1, required=True)
def main(times: float, command: tuple[str, ...]) -> None:
    for core in os.sched_getaffinity(0):
        taker = multiprocessing.get_context("fork").Process(
            target=take_a_share, args=(core, 1 - 1 / times, os.getpid()), daemon=True
        )
        taker.start()
        try:
            os.sched_setscheduler(taker.pid or 0, os.SCHED_FIFO, os.sched_param(1))
        except PermissionError:
            raise click.ClickException("Real-time priority was refused. Run this as root.") from None
    sys.exit(subprocess.run(command, timeout=LONGEST).returncode)


if __name__ == "__main__":
    main()
