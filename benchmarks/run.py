"""Every benchmark in turn, or the ones named. Each script also runs alone, and has --help."""

import subprocess
import sys
from pathlib import Path

BENCHMARKS = {
    "grading": [],
    "commands": [],
    "pages": [],
    "picking": [],
    "phone": [],
    "pipeline": [],
    "generate": [],
    "fairness": [],
    "exports": [],
    "real_data": [],
    "kernels": [],
    "course": [],
    "records": [],
    "documents": [],
    "locks": [],
    "sign_in": [],
    "room": [],
    "stalls": [],
    "load": ["--students", "1000", "--seconds", "20", "--plain"],
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"{__doc__}\nChoose from: {' '.join(BENCHMARKS)}")
    failed = []
    for name in names:
        print(f"\n=== {name}", flush=True)
        if subprocess.run(
            [sys.executable, Path(__file__).with_name(f"{name}.py"), *BENCHMARKS[name]]
        ).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
