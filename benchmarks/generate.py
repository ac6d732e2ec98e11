"""How fast problems are generated, in one process, and how fast a matrix is repaired or options refused."""

import argparse
import json
import random
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import cfcore
from cfcore.labs.examples import LABS
from cfcore.labs.generator import generate_set
from cfcore.labs.repair import nearest_certified

GOALS = "Goals: 1,000 in under 5 s for item-cosine and 15 s for neighbourhood; one in under 100 ms at p95."


def seconds(work: Callable[[], Any], clock: Callable[[], float]) -> float:
    start = clock()
    with suppress(ValueError):
        work()
    return clock() - start


def measure(lab: str, count: int, seed: int, clock: Callable[[], float]) -> dict[str, Any]:
    cfcore.generate(lab)
    start = clock()
    made = len(list(generate_set(lab, count, seed)))
    row = {"lab": lab, "problems": made, "set_s": round(clock() - start, 2)}
    for difficulty in ("medium", "easy", "hard"):
        times = []
        for number in range(max(20, count // 5)):
            start = clock()
            cfcore.generate(lab, f"{seed} {number}", difficulty=difficulty)
            times.append(clock() - start)
        row[f"{difficulty}_p95_ms"] = round(1000 * statistics.quantiles(times, n=20)[-1], 1)
    return row | {
        "refusal_s": round(seconds(partial(cfcore.generate, lab, seed, scale=(0, 1)), clock), 2),
        "repair_s": round(seconds(partial(nearest_certified, cfcore.example(lab)), clock), 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="problems a lab")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="fresh unless given")
    parser.add_argument("--cpu", action="store_true", help="count processor time, on a busy machine")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    rows = [measure(lab, options.count, options.seed, clock) for lab in LABS]
    if options.json:
        print(json.dumps({"seed": options.seed, "labs": rows}, indent=2))
        return
    for row in [{name: name for name in rows[0]}, *rows]:
        lab, *figures = row.values()
        print(f"{lab:<15}" + "".join(f"{figure:>15}" for figure in figures))
    print(f"\nSeed {options.seed}. {GOALS}")


if __name__ == "__main__":
    main()
