"""Give each distance the pairs that it needs for a relative standard error."""

import logging

import numpy as np
import pandas as pd

from netspace.arrays import Floats, Ints
from netspace.sweeps.plan import Plan

_MARGIN = 1.5
"""A pilot's variance is itself uncertain: taken as it is, it misses the target half the time."""
_ROUNDING = 1e-13

log = logging.getLogger("netspace")


def pairs_needed(plan: Plan, precision: float, pilot: pd.DataFrame) -> Ints:
    """A count for each row, fixed once: stopping when the error looks small would bias it."""
    needed = np.ceil(_MARGIN * plan.first_pairs * (_relative_errors(pilot) / precision) ** 2)
    return plan.design.whole_blocks(needed.clip(plan.first_pairs, plan.pairs).astype(np.int64))


def _relative_errors(summary: pd.DataFrame) -> Floats:
    """0 where there is nothing to refine, and infinite where values are too few to tell."""
    errors = (summary["sem"] / summary["mean"]).fillna(np.inf)
    return errors.where(summary["mean"] > _ROUNDING, 0).to_numpy(float)


def report_shortfall(plan: Plan, precision: float, summary: pd.DataFrame) -> None:
    """Name the distances whose error came out above the target, and say why."""
    short = _relative_errors(summary) > precision
    capped = summary[["pairs", "undefined", "failed", "too_large"]].sum(axis=1) >= plan.pairs
    for rows, why in (
        (short & capped, f"with {plan.pairs:,} pairs: raise --pairs"),
        (short & ~capped, "since the pilot understated the spread: ask for a smaller one"),
    ):
        if labels := ", ".join(summary["distance"][rows].unique()):
            log.warning(f"{labels} fell short of the precision {precision:g} {why}")
