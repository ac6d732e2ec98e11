"""How long the studio takes: each export and bulk marking, on small and large inputs.

python benchmarks/exports.py [--large 300] [--json]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import cfcore
from cfcore.background import Lane
from cfcore.course.accounts import sign_ins
from cfcore.export.formats import FORMATS, export
from cfcore.export.marks import mark_papers
from cfcore.export.papers import worksheets
from cfcore.export.questions import answer_key, labels
from cfcore.labs.generator import generate_set
from cfcore.sheet import remembered
from cfcore.sheet.problem import Problem
from cfcore.sheet.rounding import written
from cfcore.tables.csv_files import csv_bytes
from cfcore.web.studio import jobs

LABS = ("item-cosine", "neighbourhood")
SECTION = 30


def seconds(work: Callable[[], object]) -> float:
    remembered.forget_all()
    answer_key.cache_clear()
    start = time.perf_counter()
    work()
    return round(time.perf_counter() - start, 2)


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "cfcore", *map(str, arguments)], check=True, capture_output=True)


def owner() -> int:
    return sign_ins.identify(None, "benchmark").id


def as_the_page_does(job: Callable[..., Any], *arguments: Any) -> None:
    """In a new worker, as the first job after a pause is."""
    Lane().submit(partial(job, owner(), *arguments)).future.result()


def answer_table(problems: list[Problem]) -> bytes:
    """A simulated paper for each problem, with a catalogued mistake in a third of its answers."""
    random = Random(0)
    rows = [["Student", "Code", *labels(problems[0]).values()]]
    for number, problem in enumerate(problems):
        key = answer_key(problem).values()
        given = (
            random.choice(solved.slips) if solved.slips and random.random() < 1 / 3 else solved
            for solved in key
        )
        rows.append([f"Student {number}", problem.code, *(written(answer.value) for answer in given)])
    return csv_bytes(rows)


def timings(lab: str, count: int, folder: Path) -> Iterator[dict[str, Any]]:
    """Each starts from problems that are already drawn."""
    problems, saved, answers = (
        list(generate_set(lab, count, seed=count)),
        folder / "set",
        folder / "answers.csv",
    )
    saved.mkdir(parents=True)
    for name, content in (files := export(problems, "json")).items():
        (saved / name).write_bytes(content)
    answers.write_bytes(table := answer_table(problems))
    for form in FORMATS:
        yield {
            "lab": lab,
            "problems": count,
            "task": form,
            "python": seconds(partial(export, problems, form)),
            "command": seconds(partial(command, "export", saved, "--format", form, "--out", folder / form)),
            "page": seconds(partial(as_the_page_does, jobs.export, problems, form)),
        }
    yield {
        "lab": lab,
        "problems": count,
        "task": "marking",
        "python": seconds(partial(mark_papers, table, worksheets(problems))),
        "command": seconds(partial(command, "mark", answers, saved, "--out", folder / "marks.xlsx")),
        "page": seconds(partial(as_the_page_does, jobs.mark, table, list(files.items()))),
    }


def check_p95(meanwhile: Callable[[], object]) -> float:
    """Milliseconds for a student's check in this process, counted from when it was due."""
    problem, waits = cfcore.example("neighbourhood"), []
    answers = {solved.name: written(solved.value) for solved in answer_key(problem).values()}
    other = threading.Thread(target=meanwhile)
    other.start()
    while other.is_alive() or len(waits) < 50:
        due = time.perf_counter() + 0.02
        time.sleep(0.02)
        cfcore.grade(problem, answers)
        waits.append(time.perf_counter() - due)
    return round(1000 * statistics.quantiles(waits, n=20)[-1], 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=10 * SECTION)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CFLAB_DATA"] = folder
        sizes = [(lab, count) for lab in LABS for count in dict.fromkeys((SECTION, options.large))]
        rows = [row for lab, count in sizes for row in timings(lab, count, Path(folder, f"{lab}-{count}"))]
        draw = jobs.Draw(cfcore.Method.of("neighbourhood"), 100, "1", {})
        checks = {
            "alone": check_p95(lambda: time.sleep(3)),
            "while the page exports": check_p95(partial(as_the_page_does, jobs.export, draw, "worksheet")),
            "while a thread exports": check_p95(partial(jobs.export, owner(), draw, "worksheet")),
        }
    if options.json:
        print(json.dumps({"seconds": rows, "check_p95_ms": checks}, indent=2))
        return
    print("Seconds. The page's column is its job, without the browser.")
    for row in [{name: name for name in rows[0]}, *rows]:
        print("{lab:<15}{problems:>9}  {task:<10}{python:>8}{command:>9}{page:>7}".format(**row))
    print("\nA student's check, p95")
    for when, milliseconds in checks.items():
        print(f"  {when:<24}{milliseconds:>7} ms")


if __name__ == "__main__":
    main()
