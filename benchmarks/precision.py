"""A 2% standard error on all 20 distances: pooled pairs and a precision, against a fixed count."""

import io
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from harness import Row, cli

POINT, PRECISION = "ws n=200 k=8 p=0.1", 0.02
TIMED_PAIRS = 50, 550
"""The fixed count would take many minutes, so its time comes from the line through these two."""


def _sweep(*options: object) -> tuple[float, pd.DataFrame]:
    with tempfile.TemporaryDirectory() as folder:
        finished = cli(
            "sweep", *POINT.split(), *options, "--jobs", 0, "--format", "csv",
            one_core=True, cwd=Path(folder),
        )  # fmt: skip
    return finished.seconds, pd.read_csv(io.StringIO(finished.output))


def rows() -> Iterator[Row]:
    seconds, summary = _sweep("--design", "pooled", "--precision", PRECISION)
    worst = (summary["sem"] / summary["mean"]).max()
    if worst > PRECISION:
        raise RuntimeError(f"the largest error is {worst:.2%}, so the times would not compare")
    # The rival is given the smallest count that would do, which only hindsight knows.
    fixed = math.ceil(((summary["sd"] / summary["mean"]).max() / PRECISION) ** 2)
    few, many = TIMED_PAIRS
    few_seconds, many_seconds = (_sweep("--pairs", pairs)[0] for pairs in TIMED_PAIRS)
    fixed_seconds = few_seconds + (fixed - few) * (many_seconds - few_seconds) / (many - few)
    note = f"{summary['pairs'].min():,} to {summary['pairs'].max():,} pairs, worst {worst:.2%}"
    yield Row(
        f"a {PRECISION:.0%} standard error on all 20 distances",
        POINT,
        "CLI, one core, pooled with --precision",
        seconds,
        f"netspace with {fixed:,} independent pairs, scaled up from {many}",
        fixed_seconds,
        note,
    )
