"""The samples behind `fit`: their features, and what is learnt from them about each model."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from netspace.api.candidates import Matched
from netspace.common.arrays import Floats
from netspace.common.errors import Failed, InputError, Undefined, require
from netspace.common.outcomes import Missing
from netspace.engine.samples import DescribedSample
from netspace.plugins.binding import BoundDistance
from netspace.plugins.parts import Descriptor
from netspace.plugins.registry import current_registry
from netspace.plugins.selection import resolve_descriptor
from netspace.stats.inference import Estimator, FitTest, Misfit, along_trend
from netspace.stats.significance import LEVEL

MEAN_DEGREE = "mean degree"
_DECIMALS = 7
"""Features are rounded, so that ties stay ties whatever the number of threads."""
_SIMILAR_DENSITY = 0.1
_SIMILAR_SIZE = 0.05
_TOLERATED_GAPS = 0.1


def feature_descriptors(given: Iterable[str | Descriptor] | None) -> list[BoundDistance]:
    """These descriptors, or by default all that name properties."""
    if given is None:
        given = [each for each in current_registry().all("descriptor") if each.properties]
    given = [given] if isinstance(given, str | Descriptor) else given
    descriptors = {bound.key: bound for bound in map(resolve_descriptor, given)}
    require(descriptors, "`features=` names no descriptor")
    # A descriptor that no distance uses is taken to be cubic, and netspace's own are not.
    return [
        replace(bound, definition=replace(bound.definition, cost="linear"))
        if _definition(bound).properties and not bound.third_party
        else bound
        for bound in descriptors.values()
    ]


def _definition(bound: BoundDistance) -> Descriptor:
    return bound.final_descriptors[0].definition


class Property(NamedTuple):
    """A row of a descriptor, and where it stands among the features."""

    name: str
    columns: slice
    is_profile: bool = False


class Features:
    """Lays a graph's mean degree and descriptors out as one row, on a scale like the logarithm's.

    A descriptor is left out, with a note, if the network or many of a model's samples lack it.
    """

    def __init__(
        self,
        descriptors: Sequence[BoundDistance],
        network: DescribedSample,
        samples: Mapping[str, Mapping[int, DescribedSample | Missing]],
    ) -> None:
        self.properties = [Property(MEAN_DEGREE, slice(0, 1))]
        self.notes: list[str] = []
        self._descriptors = descriptors
        self._shapes: dict[int, tuple[int, ...]] = {}
        for index, bound in enumerate(descriptors):
            if reason := self._reason_to_leave_out(index, network, samples):
                self.notes.append(f"The descriptor {bound.label} is left out: {reason}.")
            else:
                self._add(index, np.shape(network.values[index]))
        require(self._shapes, " ".join(["There are no features.", *self.notes]))

    def _reason_to_leave_out(
        self,
        index: int,
        network: DescribedSample,
        samples: Mapping[str, Mapping[int, DescribedSample | Missing]],
    ) -> str:
        if gap := self._gap(index, network):
            if gap.status == Failed.status:
                raise gap.error(self._descriptors[index].label)
            return f"it has no value on the network ({gap.note})"
        for title, found in samples.items():
            drawn = [each for each in found.values() if isinstance(each, DescribedSample)]
            gaps = [gap for each in drawn if (gap := self._gap(index, each))]
            if len(gaps) > _TOLERATED_GAPS * len(drawn):
                return f"it has no value on {len(gaps):,} samples of {title} ({gaps[0].note})"
        return ""

    def _gap(self, index: int, graph: DescribedSample) -> Missing | None:
        value = graph.values[index]
        if isinstance(value, Missing):
            return value
        try:
            finite = np.isfinite(np.asarray(value, dtype=float)).all()
        except (TypeError, ValueError):
            label = self._descriptors[index].label
            raise InputError(f"{label} is not an array of numbers, so it is no feature") from None
        return None if finite else Missing(Undefined.status, "it is not finite")

    def _add(self, index: int, shape: tuple[int, ...]) -> None:
        definition = _definition(self._descriptors[index])
        given = definition.properties or definition.name
        names, size = [given] if isinstance(given, str) else given, int(np.prod(shape))
        require(
            size and (len(names) == 1 or shape[:1] == (len(names),)),
            f"{definition.name} must give a row of numbers for each of: {', '.join(names)}",
        )
        self._shapes[index] = shape
        for name in names:
            start = self.properties[-1].columns.stop
            columns = slice(start, start + size // len(names))
            self.properties.append(Property(name, columns, definition.kind == "profile"))

    def of(self, graph: DescribedSample | Missing) -> Floats | None:
        """A graph's features, if it has them all."""
        if isinstance(graph, Missing) or any(self._gap(index, graph) for index in self._shapes):
            return None
        for index, shape in self._shapes.items():
            if np.shape(graph.values[index]) != shape:
                label = self._descriptors[index].label
                raise InputError(f"{label} is no feature: its shape differs from graph to graph")
        rows = [np.ravel(graph.values[index]) for index in self._shapes]
        row = np.concatenate([[2 * graph.edges / graph.nodes], *rows])
        return np.asarray(np.arcsinh(row).round(_DECIMALS))

    @staticmethod
    def in_own_units(features: Floats) -> Floats:
        return np.sinh(features)


@dataclass(frozen=True)
class FittedModel:
    """One model, fitted to one network."""

    posterior: dict[str, Floats]
    """Draws of each parameter that has a prior, as positions in its range."""
    tested: list[str]
    """The properties to which the entries of `misfit` belong, but for the last."""
    misfit: Misfit


class ModelSamples:
    """A model's samples, with its estimator and its test. They serve any network that they match.

    Raises `Undefined` or `Failed` if too few of them can be used.
    """

    def __init__(
        self,
        matched: Matched,
        found: Mapping[int, DescribedSample | Missing],
        features: Features,
        nodes: int,
    ) -> None:
        self.matched = matched
        rows = [features.of(found[number]) for number in matched.numbers.tolist()]
        usable = np.array([row is not None for row in rows])
        self.lost = len(rows) - int(usable.sum())
        _require_samples(list(found.values()), nodes)
        self.features = np.array([row for row in rows if row is not None])

        priors = matched.point.priors
        positions = matched.positions[usable]
        for column, prior in enumerate(priors.values()):
            positions[:, column] = prior.positions(prior.values(positions[:, column]))
        self._positions = positions
        # The graphs' own density stands in for the parameter that sets it.
        self._others = np.array([name != matched.density for name in priors], dtype=bool)
        self._tested = features.properties[1:] if matched.density else features.properties

    def learn(self) -> None:
        """Make the estimator and the test, which `fit` needs."""
        self._estimator = Estimator(self.features, self._positions)
        estimates = self._estimator.left_out[:, self._others]
        self._places = np.column_stack([self.features[:, 0], estimates])
        self._test = FitTest(self.features, self._places, [each.columns for each in self._tested])

    @property
    def weight(self) -> float:
        """Of each sample. Models that were matched count alike near the density that was asked."""
        if not self.matched.density:
            return 1 / len(self.features)
        log_ratios = np.log(Features.in_own_units(self.features[:, 0]) / self.matched.degree + 1e-9)
        similar = int((np.abs(log_ratios) < _SIMILAR_DENSITY).sum())
        return 1 / max(similar, len(self.features) / 10)

    def fit(self, features: Floats) -> FittedModel:
        estimate, draws = self._estimator.estimate(features)
        place = np.append(features[0], estimate[self._others])
        misfit = self._test.misfit(features, place)
        if misfit.p_values.min() <= LEVEL:
            # The properties that it misses would pull it away from the network's density.
            for column in np.flatnonzero(~self._others):
                draws[column] = along_trend(self._positions[:, column], self._places - place)
        clipped = (each.clip(0, 1) for each in draws)
        posterior = dict(zip(self.matched.point.priors, clipped, strict=True))
        return FittedModel(posterior, [each.name for each in self._tested], misfit)


def _require_samples(found: list[Any], nodes: int) -> None:
    failures = [each for each in found if isinstance(each, Missing)]
    if 2 * len(failures) > len(found):
        raise Failed(failures[0].note) from failures[0].cause
    own = np.median([each.nodes for each in found if isinstance(each, DescribedSample)])
    if abs(own / nodes - 1) > _SIMILAR_SIZE:
        raise Undefined(f"its graphs have {own:,.0f} nodes, and the network has {nodes:,}")
