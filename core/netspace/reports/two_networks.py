"""The report on two networks."""

from __future__ import annotations

import pandas as pd

import netspace as ns
from netspace.reports.contents import Contents, about_graphs, counted, in_words

_NULL_SAMPLES = 99
_NULL_COLUMNS = ["distance", "value", "null_mean", "null_sd", "z", "p_value", "p_adjusted", "note"]
_MOST_NODES = {"cubic": 800, "quadratic": 10_000, "linear": float("inf")}
"""By a distance's cost: the size up to which a hundred evaluations take about a minute."""
_MOST_NODES_FITTED = 5_000
_FIT_METHOD = (
    "Random-graph models were matched to each network in size and density, and told apart by "
    "a random forest trained on their samples. A model is rejected if the network is further "
    "from its samples than they are from each other."
)


def two_networks(graphs: ns.Dataset, nodes: ns.Nodes, seed: int) -> Contents:
    (a, g), (b, h) = graphs.items()
    contents = Contents(f"{a} and {b}")
    with contents.section("What was read") as section:
        table = about_graphs(graphs)
        table["weighted"] = [graph.weighted for graph in (g, h)]
        table["directed"] = [graph.directed for graph in (g, h)]
        table["loops dropped"] = [graph.loops for graph in (g, h)]
        section.table(table, "The two networks.")
        section.say(f"They have {counted(_shared_labels(g, h), 'node label')} in common.")
        if g.weighted != h.weighted:
            section.say("Only one has weights, so they are compared without.")
            g, h = g.as_unweighted(), h.as_unweighted()
        if g.directed != h.directed:
            section.say("Only one has direction, so they are compared without.")
            g, h = g.as_undirected(), h.as_undirected()
        compared = ns.Dataset({a: g, b: h})
        default = ns.suitable_distance(compared, nodes=nodes)
    contents.findings.append(
        f"{a} has {g.n:,} nodes and {g.m:,} edges, and {b} has {h.n:,} and {h.m:,}."
    )
    if g == h:
        is_exact = len(set(graphs.values())) == 1
        apart = "" if is_exact else ", but for the weights or direction that only one has"
        contents.findings.append(f"They are the same network, edge for edge{apart}.")
    else:
        _against_chance(contents, compared, nodes, seed)
        _differences(contents, compared, default, nodes)
    for name, graph in graphs.items():
        _model(contents, name, graph, seed)
    return contents


def _against_chance(contents: Contents, graphs: ns.Dataset, nodes: ns.Nodes, seed: int) -> None:
    (a, g), (b, h) = graphs.items()

    def is_quick(distance: ns.BoundDistance) -> bool:
        traits = distance.definition
        return traits.order * max(g.n, h.n) <= _MOST_NODES[traits.cost]

    with contents.section("How far apart they are", optional=True) as section:
        suitable = ns.resolve_distances(ns.suitable_distances(graphs, nodes=nodes))
        values = ns.compare(g, h, [each for each in suitable if is_quick(each)], nodes=nodes)
        valued = values[values["status"] == "ok"]
        ns.require(len(valued), f"no distance has a value: {values['note'].iloc[0]}")
        contents.distances += list(valued["distance"])
        if unsuited := list(values["distance"].drop(valued.index)):
            section.say(f"These networks have no value under {in_words(unsuited, 30)}.")
        try:
            labels = list(valued["distance"])
            table = ns.against_null(
                g, h, "rewire", labels, samples=_NULL_SAMPLES, seed=seed, nodes=nodes
            )
        except (ns.InputError, ns.Undefined) as error:
            section.table(valued.drop(columns="status"), "The distances.")
            section.say(f"They were not set against chance, because {error}.")
            return
        section.table(
            table.sort_values("z")[_NULL_COLUMNS],
            f"Each distance, beside those from {a} to {_NULL_SAMPLES} random networks with the "
            f"degrees of {b}. A negative z is closer than chance.",
        )
        contents.findings.append(_closeness(table, a, b))
        contents.methods.append(
            f"Each distance from {a} to {b} was set against those to {_NULL_SAMPLES} random "
            f"networks with the degrees of {b}. The p-values are one-sided, and were adjusted over "
            "the distances by the largest standardised statistic."
        )


def _closeness(table: pd.DataFrame, a: str, b: str) -> str:
    closer = table[table["p_adjusted"] <= ns.LEVEL].sort_values("z")
    chance = f"random networks with the degrees of {b}"
    if not (table["null_sd"] > 0).any():
        return f"They cannot be set against chance, since {chance} are all alike."
    if closer.empty:
        return f"None of {len(table)} distances finds {a} closer to {b} than to {chance}."
    return (
        f"{a} is closer to {b} than to {chance} under {len(closer)} of {len(table)} distances, "
        f"most clearly {closer['distance'].iloc[0]} "
        f"(adjusted p = {closer['p_adjusted'].iloc[0]:.2g})."
    )


def _differences(contents: Contents, graphs: ns.Dataset, distance: str, nodes: ns.Nodes) -> None:
    (a, g), (b, h) = graphs.items()
    with contents.section("Where they differ", optional=True) as section:
        table = ns.explain(g, h, distance, nodes=nodes)
        table.attrs["names"] = [a, b]
        contents.distances.append(distance)
        section.figure(ns.plot_explanation(table), f"The shares of {distance}.")
        section.table(table, f"Each row's share of {distance}.", most=20)
        if "node" in table:
            gained, lost, kept = table[["gained", "lost", "kept"]].sum() // 2
            top = table[table["share"] > 0].head(3)
            contents.findings.append(
                f"From {a} to {b}, {counted(kept, 'edge')} stayed, {gained:,} appeared and "
                f"{lost:,} went. The nodes with the largest shares of {distance} are "
                f"{in_words(top['node'])}, with {top['share'].sum():.0%} together."
            )
        else:
            finding = (
                f"Nothing shows that their nodes correspond, so they are compared by structure "
                f"alone: {distance} is {table.attrs['value']:.3g}."
            )
            if nodes == "same" and 0 < (shared := _shared_labels(g, h)) < max(g.n, h.n):
                finding += (
                    f" They share {counted(shared, 'label')}: if a label means the same node in "
                    'both, `nodes="union"` compares them edge by edge.'
                )
            contents.findings.append(finding)


def _shared_labels(g: ns.Graph, h: ns.Graph) -> int:
    return len(set(map(str, g.labels.tolist())) & set(map(str, h.labels.tolist())))


def _model(contents: Contents, name: str, graph: ns.Graph, seed: int) -> None:
    with contents.section(f"Which model fits {name}", optional=True) as section:
        ns.require(
            graph.n <= _MOST_NODES_FITTED,
            f"past {_MOST_NODES_FITTED:,} nodes a fit takes long: run `netspace fit` on its own",
        )
        found = ns.fit(graph, seed=seed)
        section.say(" ".join(str(found).splitlines()))
        section.figure(found.plot(), f"The models' probabilities, and the closest against {name}.")
        section.table(found.models, "The probabilities suppose that one of these models made it.")
        p_value = found.models.set_index("model")["fit_p_value"][found.closest]
        contents.findings.append(
            f"{name} could have come from the model {found.best}, which a test of fit does not "
            f"reject (p = {p_value:.2g})."
            if found.best
            else f"No probable model fits {name}. The closest is {found.closest}."
        )
        if _FIT_METHOD not in contents.methods:
            contents.methods.append(_FIT_METHOD)
