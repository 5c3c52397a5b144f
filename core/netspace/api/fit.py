"""Which model made this network, with which parameters, and could it have made it at all?"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from netspace.api.candidates import Candidate, Matched, Matcher, candidates_for
from netspace.api.fit_result import TOGETHER, Fit, closest_model
from netspace.api.inputs import GraphLike, as_graph
from netspace.api.models import ModelLike
from netspace.api.simulations import Features, FittedModel, ModelSamples, feature_descriptors
from netspace.common.arrays import Floats
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Failed, InputError, NoValue, TooLarge, require
from netspace.common.profiles import PERCENTILES
from netspace.engine.metrics import NEARLY_COMPLETE
from netspace.engine.runner import Runner, running
from netspace.engine.samples import DescribedSample
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.options import Option, Range
from netspace.plugins.parts import Descriptor
from netspace.plugins.points import SEED, graph_parameters
from netspace.stats.inference import Classifier, interval
from netspace.stats.significance import LEVEL

if TYPE_CHECKING:
    from netspace.engine.backends import ExecutorLike
    from netspace.engine.runner import StoreLike

MIN_NODES, MAX_NODES, MAX_EDGES = 10, 50_000, 500_000

_SAMPLES = Option("samples", int, allowed=Range(50, 2_000))
_NODES_AND_EDGES_A_MODEL = 12_000_000
_EDGE = 0.02
"""An interval that comes within this share of a range's end may have been cut short by it."""


@shared_parameters
def fit(
    g: GraphLike,
    models: ModelLike | Iterable[ModelLike] | None = None,
    *,
    features: Iterable[str | Descriptor] | None = None,
    samples: int | None = None,
    seed: int = 0,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    progress: bool = False,
) -> Fit:
    """Find which random-graph model made a network, its parameters, and whether it fits.

    Parameters
    ----------
    g : graph-like
        Anything that `as_graph` takes. Weights and direction are left out.
    models : str, Ensemble, (ensemble, dict) or a list of those, optional
        Ensembles, with any values or ranges in place of their own, as ``"ws p=log:1e-3:1"``. The
        default is every ensemble that declares plausible ranges.
    features : list of str or Descriptor, optional
        The descriptors to compare by. The default is all that name properties.
    samples : int, optional
        Of each model. The default is 500, and falls to 100 for the largest networks.
    $seed $db $jobs $executor $progress

    Returns
    -------
    Fit

    Examples
    --------
    >>> graph = nx.watts_strogatz_graph(60, 6, 0.1, seed=1)
    >>> fit(graph, ["gnk", "ws"], samples=50, jobs=0).best
    'ws'
    """
    seed, descriptors = SEED.coerce(seed), feature_descriptors(features)
    samples = None if samples is None else _SAMPLES.coerce(samples)
    with running("fit", db, jobs, executor, progress) as runner:
        graph, notes = _simple_graph(as_graph(g))
        candidates = candidates_for(models, graph)
        runner.reword("fit", f"fit {', '.join(each.title for each in candidates)}")
        samples = samples or int(np.clip(_NODES_AND_EDGES_A_MODEL / (graph.n + graph.m), 100, 500))
        network = described(runner, graph, descriptors)
        matches = match_all(Matcher(runner, graph, samples, seed), candidates)
        return Fitter(runner, matches, descriptors, network, seed).fit(network, notes)


def _simple_graph(given: Graph) -> tuple[Graph, list[str]]:
    """The network as the models could make it, and a note on what that leaves out."""
    graph = given.as_unweighted().as_undirected().with_attributes({})
    require(graph.n >= MIN_NODES, f"a fit needs at least {MIN_NODES} nodes, not {graph.n}")
    require(graph.m, "the network has no edges, so there is nothing to fit")
    if graph.n > MAX_NODES or graph.m > MAX_EDGES:
        raise TooLarge(
            f"the network has {graph.n:,} nodes and {graph.m:,} edges, "
            f"and a fit takes at most {MAX_NODES:,} and {MAX_EDGES:,}"
        )
    require(
        not given.weighted or graph.density < NEARLY_COMPLETE,
        "the models have no weights, and without those this network is nearly complete: keep its "
        "heaviest edges with `density=0.1` or `threshold=`",
    )
    require(not graph.complete, "the network is complete, so there is nothing to fit")
    notes = []
    if given.weighted:
        notes.append("Weights are left out: the models are compared on which edges exist.")
    if given.directed:
        notes.append("Direction is left out: two nodes count as joined if an arc goes either way.")
    return graph, notes


def described(
    runner: Runner, graph: Graph, descriptors: Sequence[BoundDistance]
) -> DescribedSample:
    """A network in the form of a sample."""
    values = [runner.describe([graph], descriptor)[0] for descriptor in descriptors]
    return DescribedSample(graph.n, graph.m, values)


def match_all(matcher: Matcher, candidates: Sequence[Candidate]) -> dict[str, Matched | NoValue]:
    """By title, each candidate's samples, or why it has none."""
    matches: dict[str, Matched | NoValue] = {}
    for candidate in candidates:
        try:
            matches[candidate.title] = matcher.match(candidate)
        except NoValue as error:
            matches[candidate.title] = error
    return matches


class Fitter:
    """What is learnt from the matched samples. It fits any network with the same matches."""

    def __init__(
        self,
        runner: Runner,
        matches: Mapping[str, Matched | NoValue],
        descriptors: Sequence[BoundDistance],
        network: DescribedSample,
        seed: int,
    ) -> None:
        self._unfitted = {name: why for name, why in matches.items() if isinstance(why, NoValue)}
        # In the order of their titles, so that the order in which they were given has no effect.
        matched = {
            name: each for name in sorted(matches) if isinstance(each := matches[name], Matched)
        }
        wanted = [(each.point, each.numbers.tolist()) for each in matched.values()]
        drawn = runner.describe_samples(wanted, seed, descriptors, network.nodes + network.edges)
        found = dict(zip(matched, drawn, strict=True))
        self._features = Features(descriptors, network, found)
        self._models: dict[str, ModelSamples] = {}
        for name, each in matched.items():
            try:
                self._models[name] = ModelSamples(each, found[name], self._features, network.nodes)
            except NoValue as error:
                self._unfitted[name] = error
        if not self._models:
            reasons = "; ".join(f"{name}: {why}" for name, why in self._unfitted.items())
            for why in self._unfitted.values():
                if isinstance(why, Failed):
                    raise Failed(f"no model could be fitted. {reasons}") from why.__cause__
            raise InputError(f"no model could be fitted. {reasons}")
        features = [each.features for each in self._models.values()]
        weights = [each.weight for each in self._models.values()]
        # Both sides mostly work outside Python's lock. BLAS's own threads would get in their way.
        with threadpool_limits(1), ThreadPoolExecutor(1) as helper:
            classifier = helper.submit(Classifier, features, weights, seed)
            for model in self._models.values():
                model.learn()
        self._classifier = classifier.result()

    def fit(self, network: DescribedSample, notes: Sequence[str] = ()) -> Fit:
        features = self._features.of(network)
        assert features is not None
        probabilities = self._classifier.probabilities(features)
        chances = dict(zip(self._models, probabilities.tolist(), strict=True))
        fitted = {
            name: self._models[name].fit(features)
            for name in sorted(chances, key=lambda name: -chances[name])
        }
        degree = 2 * network.edges / network.nodes
        rows = [self._model_row(name, chances[name], each, degree) for name, each in fitted.items()]
        for name, error in sorted(self._unfitted.items()):
            rows.append([name, np.nan, np.nan, "", error.status, str(error)])
        models = pd.DataFrame(
            rows, columns=["model", "probability", "fit_p_value", "misses", "status", "note"]
        )
        properties = _properties(fitted)
        closest = fitted[closest_model(models, properties)]
        return Fit(
            models=models,
            parameters=self._parameters(fitted),
            properties=properties,
            draws=self._draws(fitted),
            bands=self._bands(features, closest.misfit.band),
            nodes=network.nodes,
            edges=network.edges,
            notes=[*notes, *self._features.notes],
        )

    def _model_row(
        self, name: str, probability: float, fitted: FittedModel, degree: float
    ) -> list[Any]:
        distances, p_values, _ = fitted.misfit
        worst_first = np.argsort(-distances[:-1], kind="stable")
        misses = [fitted.tested[place] for place in worst_first if p_values[place] <= LEVEL]
        if not misses and p_values[-1] <= LEVEL:
            misses = ["the way in which its properties go together"]
        notes = _caveats(self._models[name], fitted, degree)
        return [name, probability, p_values.min(), ", ".join(misses), "ok", "; ".join(notes)]

    def _parameters(self, fitted: Mapping[str, FittedModel]) -> pd.DataFrame:
        rows: list[list[Any]] = []
        for name, each in fitted.items():
            matched = self._models[name].matched
            for parameter, value in matched.point.parameters.items():
                if parameter in each.posterior:
                    draws = value.values(each.posterior[parameter])
                    estimate = np.quantile(draws, 0.5, method="lower")
                    ends = interval(draws, discrete=value.discrete)
                    tried = "matched" if parameter == matched.density else str(value)
                    rows.append([name, parameter, estimate, *ends, tried])
                elif parameter == matched.density:
                    rows.append([name, parameter, *[float(value)] * 3, "matched"])
        return pd.DataFrame(
            rows, columns=["model", "parameter", "estimate", "low", "high", "range"]
        )

    def _draws(self, fitted: Mapping[str, FittedModel]) -> pd.DataFrame:
        rows = [
            (name, parameter, value)
            for name, each in fitted.items()
            for parameter, prior in self._models[name].matched.point.priors.items()
            for value in prior.values(each.posterior[parameter]).tolist()
        ]
        return pd.DataFrame(rows, columns=["model", "parameter", "value"])

    def _bands(self, network: Floats, band: Floats) -> pd.DataFrame:
        low, high = Features.in_own_units(band)
        names, percentiles = [], []
        for name, columns, is_profile in self._features.properties:
            count = columns.stop - columns.start
            names += [name] * count
            percentiles += (
                [*PERCENTILES] if is_profile and count == len(PERCENTILES) else [np.nan] * count
            )
        own = Features.in_own_units(network)
        return pd.DataFrame(
            {"property": names, "percentile": percentiles, "network": own, "low": low, "high": high}
        )


def _properties(fitted: Mapping[str, FittedModel]) -> pd.DataFrame:
    rows = [
        (name, *row)
        for name, each in fitted.items()
        for row in zip([*each.tested, TOGETHER], *each.misfit[:2], strict=True)
    ]
    return pd.DataFrame(rows, columns=["model", "property", "distance", "p_value"])


def _caveats(model: ModelSamples, fitted: FittedModel, degree: float) -> list[str]:
    """What a reader must know before trusting a model's row."""
    matched, notes = model.matched, []
    ensemble = matched.point.ensemble
    if matched.own_degree is not None:
        change = "gain" if matched.own_degree < degree else "lose"
        notes.append(
            f"its nearest mean degree is {matched.own_degree:.3g}, "
            f"so its samples {change} random edges"
        )
    for name, prior in matched.point.priors.items():
        low, high = np.quantile(fitted.posterior[name], [0.05, 0.95])
        allowed = ensemble.options[name].allowed
        limits = allowed if isinstance(allowed, Range) else Range()
        cut_below = low < _EDGE and prior.low > limits.low
        cut_above = high > 1 - _EDGE and prior.high < limits.high
        if (cut_below or cut_above) and not prior.discrete:
            notes.append(f"{name} may lie outside its range, {prior}")
    if graph_parameters(ensemble):
        notes.append("it is made from a graph, which favours it if that is the network")
    if model.lost:
        notes.append(f"{model.lost:,} of its samples failed or lack a feature")
    return notes
