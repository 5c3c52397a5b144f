"""The hooks that a plugin implements. Each only registers things."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from netspace.plugins.parts import Descriptor, Distance, Ensemble, Metric
    from netspace.plugins.readers import Reader

hookspec = pluggy.HookspecMarker("netspace")
hookimpl = pluggy.HookimplMarker("netspace")


@hookspec
def netspace_ensembles() -> list[Ensemble]:
    """Random-graph models."""
    raise NotImplementedError


@hookspec
def netspace_descriptors() -> list[Descriptor]:
    """Descriptors. Those that a registered distance holds need not be listed again."""
    raise NotImplementedError


@hookspec
def netspace_metrics() -> list[Metric]:
    """Metrics. Those that a registered distance holds need not be listed again."""
    raise NotImplementedError


@hookspec
def netspace_distances() -> list[Distance]:
    """Graph distances."""
    raise NotImplementedError


@hookspec
def netspace_readers() -> list[Reader]:
    """File formats."""
    raise NotImplementedError
