"""What a Python call costs beyond the command's own time.

    python python_call.py ITEMS CANDIDATES FOLDER

For each form of one 0/1 table, prints the least milliseconds of overfit.analyze on it, and of the
command on the same table saved as a file in FOLDER: npy for an array, and CSV for a frame.
Both draw few splits, since the call adds the same to any number and a long run only adds noise.
"""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import polars as pl

import overfit

ROUNDS, SPLITS = 20, 1024


def clocks() -> np.ndarray:
    """Read the wall time, and the processor time of this thread and of all children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), time.thread_time() + children.ru_utime + children.ru_stime])


def race(*jobs: Callable[[], object]) -> list[dict[str, float]]:
    """Time the jobs in turns, so that they meet the same noise."""
    times = np.empty((ROUNDS, len(jobs), 2))
    for turn, k in np.ndindex(ROUNDS, len(jobs)):
        start = clocks()
        jobs[k]()
        times[turn, k] = clocks() - start
    return [{"wall": wall, "cpu": cpu} for wall, cpu in 1000 * times.min(axis=0)]


def main() -> None:
    """Print a list of forms, each with its two times."""
    items, candidates, folder = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    rng = np.random.default_rng(1)
    right = rng.random((items, candidates)) < rng.uniform(0.5, 0.8, candidates)
    names = [f"c{j}" for j in range(candidates)]
    frame = pd.DataFrame(right.astype(np.int64), columns=names)
    npy, csv = os.path.join(folder, "python.npy"), os.path.join(folder, "python.csv")
    np.save(npy, right)
    pl.DataFrame(dict(frame.items())).write_csv(csv)
    forms = {
        "Path": (csv, csv),
        "NumPy, bool": (right, npy),
        "NumPy, float64": (right.astype(float), npy),
        "pandas, bool": (frame.astype(bool), csv),
        "pandas, int64": (frame, csv),
        "Polars, int64": (pl.read_csv(csv).rechunk(), csv),
        "Mapping of arrays": ({name: column.to_numpy() for name, column in frame.items()}, csv),
    }
    rows = []
    for form, (table, path) in forms.items():
        command = [os.environ["OVERFIT_BINARY"], "analyze", "--json", f"--splits={SPLITS}", path]
        call, engine = race(
            lambda table=table: overfit.analyze(table, splits=SPLITS).winner.name,
            lambda command=command: subprocess.run(command, check=True, stdout=subprocess.DEVNULL),
        )
        rows.append({"form": form, "call": call, "engine": engine})
    print(json.dumps(rows))


if __name__ == "__main__":
    main()
