"""The conformance kit, which built-in plugins and anyone else's pass alike."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import netspace as ns
from netspace.common.errors import require, unknown
from netspace.common.notation import split_options
from netspace.testing.checks import DISTANCE_CHECKS, ENSEMBLE_CHECKS
from netspace.testing.examples import Broken, small_plan

__all__ = ["Verdict", "check_distance", "check_ensemble", "run_checks"]


@dataclass(frozen=True)
class Verdict:
    """The result of one check.

    Attributes
    ----------
    check : str
        The check's name.
    evidence : str
        For a failure, the graphs and the values that show it. Otherwise it is empty.
    had_values : bool
        Whether the plugin gave the check anything to look at.
    """

    check: str
    evidence: str = ""
    had_values: bool = True

    @property
    def result(self) -> str:
        """The verdict in words: "ok", "no value" or "FAILED"."""
        if self.evidence:
            return "FAILED"
        return "ok" if self.had_values else "no value"


def check_distance(distance: ns.DistanceLike) -> None:
    """Check a distance, and its approximation if it has one, in this process.

    Parameters
    ----------
    distance : str, Distance or function
        A name with any options, an `ns.Distance`, or a function of two networkx graphs.

    Raises
    ------
    AssertionError
        With the evidence, if any check fails.
    """
    _raise_failures(_distance_verdicts(distance, jobs=0))


def check_ensemble(ensemble: str | ns.Ensemble, /, **parameters: Any) -> None:
    """Check an ensemble at one point, in this process.

    Parameters
    ----------
    ensemble : str or Ensemble
        A random-graph model, or its name.
    **parameters
        Its parameters. Small values are found for any that are left out.

    Raises
    ------
    AssertionError
        With the evidence, if any check fails.
    """
    _raise_failures(_verdicts(small_plan(ensemble, parameters), ENSEMBLE_CHECKS, jobs=0))


def run_checks(name: str, /, **parameters: Any) -> list[Verdict]:
    """Check a registered distance or ensemble, in a worker that it is free to crash.

    Parameters
    ----------
    name : str
        A distance with any options, ``"DESCRIPTOR/METRIC"``, or an ensemble.
    **parameters
        For an ensemble, as in `check_ensemble`.

    Returns
    -------
    list of Verdict
        One for each check.
    """
    plugins = ns.list_plugins()
    ensembles = [row["name"] for row in plugins["ensemble"]]
    if name.lower() in map(str.lower, ensembles):
        return _verdicts(small_plan(name, parameters), ENSEMBLE_CHECKS, jobs=1)
    distances = [row[column] for row in plugins["distance"] for column in ("name", "label")]
    if "/" not in name and split_options(name)[0].lower() not in map(str.lower, distances):
        raise unknown("distance or ensemble", name, [*distances, *ensembles])
    require(not parameters, "write a distance's options after its name, as in quantum:beta=0.5")
    return _distance_verdicts(name, jobs=1)


def _distance_verdicts(distance: ns.DistanceLike, jobs: int) -> list[Verdict]:
    named = ns.resolve_distances([distance])
    require(len(named) == 1, f"{distance!r} names {len(named)} distances: check one at a time")
    verdicts = _verdicts(named[0], DISTANCE_CHECKS, jobs)
    if named[0].definition.approximation:
        (approximation,) = ns.resolve_distances([distance], approximate=True)
        for verdict in _verdicts(approximation, DISTANCE_CHECKS, jobs):
            verdicts.append(replace(verdict, check=f"approximation: {verdict.check}"))
    return verdicts


def _verdicts(plugin: Any, checks: Mapping[str, Callable[[Any], bool]], jobs: int) -> list[Verdict]:
    with ns.Runner(jobs=jobs) as runner:
        verdicts = runner.map(partial(_verdict, plugin), checks.items())
    return [
        verdict or Verdict(name, "it killed its worker")
        for name, verdict in zip(checks, verdicts, strict=True)
    ]


def _verdict(plugin: Any, named_check: tuple[str, Callable[[Any], bool]]) -> Verdict:
    name, check = named_check
    log = logging.getLogger("netspace")
    level = log.level
    log.setLevel(logging.ERROR)  # notes about the kit's own graphs would only confuse
    try:
        return Verdict(name, had_values=check(plugin))
    except (Broken, ns.NetspaceError) as error:
        return Verdict(name, str(error))
    finally:
        log.setLevel(level)


def _raise_failures(verdicts: list[Verdict]) -> None:
    failures = [f"{verdict.check}: {verdict.evidence}" for verdict in verdicts if verdict.evidence]
    if failures:
        raise AssertionError("\n\n".join(failures))
