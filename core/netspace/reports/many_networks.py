"""The report on a set of networks."""

from __future__ import annotations

from collections import Counter
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import scipy

import netspace as ns
from netspace.plots.style import COLOURS, palette
from netspace.reports.contents import Contents, about_graphs, counted, in_words, without_attrs

_MEASURES = ["nodes", "edges", "density", "total_weight", "components"]
_OUTLYING_Z = 5
_FEWEST_TO_STAND_OUT = 8
_PERMUTATIONS = 1_999
_MOST_CATEGORIES = 20
_MOST_PAIRS_CUBIC = 20_000
_NO_COLOUR = "#cccccc"


def many_networks(
    graphs: ns.Dataset, design: dict[str, Any], nodes: ns.Nodes, seed: int
) -> Contents:
    """`design` has the keywords of `regress` that name columns, and is empty without `by`."""
    contents = Contents(f"{len(graphs):,} networks")
    _quality(contents, graphs)
    with contents.section("The map", optional=True) as section:
        distance = ns.suitable_distance(graphs, nodes=nodes)
        matrix = ns.pairwise(graphs, distance, nodes=nodes, undefined="drop")
        found = ns.map_networks(matrix)
        section.blocks.append(_map(found, graphs.table.loc[matrix.index], design.get("by")))
        section.say(
            f"Networks that are close under {distance} are close on the map. Its stress is "
            f"{found.stress:.2f}, where 0 is a perfect picture and over 0.2 a rough one."
        )
        if far := _far_from_all(matrix):
            contents.findings.append(f"Far from all the others under {distance}: {in_words(far)}.")
        contents.distances.append(distance)
        contents.methods.append(
            f"The map is a metric scaling of {distance} between every two networks. A network is "
            f"called outlying if it is over {_OUTLYING_Z} robust standard deviations from the "
            "median, on a log scale, in a measure or in the distance to its third nearest. That is "
            "a prompt to check its file, and no test."
        )
    if design:
        shared = {"nodes": nodes, "seed": seed, "permutations": _PERMUTATIONS, **design}
        distances = _tests(contents, graphs, shared)
        _best_distance(contents, graphs, distances, shared)
        _parts(contents, graphs, shared)
    return contents


def _quality(contents: Contents, graphs: ns.Dataset) -> None:
    table, members = about_graphs(graphs), list(graphs.values())
    measures = table.filter(_MEASURES).select_dtypes("number")
    doubts = []
    for trait in ("weighted", "directed"):
        lacking = [name for name, graph in graphs.items() if not getattr(graph, trait)]
        if 0 < len(lacking) < len(members):
            doubts.append(f"Not {trait}, unlike the others: {in_words(lacking)}.")
    if empty := [name for name, graph in graphs.items() if not graph.m]:
        doubts.append(f"Without any edge: {in_words(empty)}.")
    copies = Counter(graph.full_key for graph in members)
    if repeated := [name for name, graph in graphs.items() if copies[graph.full_key] > 1]:
        doubts.append(f"The same as another, edge for edge: {in_words(repeated)}.")
    for name in measures.columns.drop("components", errors="ignore"):
        if far := list(table.index[np.abs(_robust_z(measures[name])) > _OUTLYING_Z]):
            doubts.append(f"Outlying in {name.replace('_', ' ')}: {in_words(far)}.")

    def span(values: list[int]) -> str:
        low, high = min(values), max(values)
        return f"{low:,}" if low == high else f"{low:,} to {high:,}"

    contents.findings.append(
        f"The {len(members):,} networks have {span([graph.n for graph in members])} nodes and "
        f"{span([graph.m for graph in members])} edges. "
        + (" ".join(doubts) or "None is empty, repeated, or outlying in size, density or weight.")
    )
    with contents.section("Quality checks") as section:
        summary = measures.agg(["min", "median", "max"]).T.rename_axis("measure").reset_index()
        section.table(summary, "The range of each measure.")
        for doubt in doubts:
            section.say(doubt)
        section.table(table, "Every network.")


def _robust_z(values: Any) -> ns.Floats:
    """On a log scale, unless some are 0 or below. Differences under 1% are never outlying."""
    values = np.asarray(values, dtype=float)
    logged = values.min() > 0
    scaled = np.log(values) if logged else values
    gaps = scaled - np.median(scaled)
    # Two estimates of a normal law's standard deviation: the second serves if most values tie.
    spread = 1.4826 * np.median(np.abs(gaps)) or 1.2533 * np.abs(gaps).mean()
    # With few graphs the spread itself is uncertain, which this factor allows for.
    return np.asarray(gaps / max(spread * (1 + 10 / len(values)), 0.002 if logged else 1e-300))


def _far_from_all(matrix: pd.DataFrame) -> list[Any]:
    if len(matrix) < _FEWEST_TO_STAND_OUT:
        return []
    third_nearest = np.partition(matrix.to_numpy(), 3, axis=1)[:, 3]
    apart = third_nearest > 0
    if apart.sum() < _FEWEST_TO_STAND_OUT:
        return []
    return list(matrix.index[apart][_robust_z(third_nearest[apart]) > _OUTLYING_Z])


def _map(found: ns.NetworkMap, table: pd.DataFrame, by: str | None) -> dict[str, Any]:
    """Points within a unit square, and a colouring for each column that can have one."""
    points = found.coordinates[["x", "y"]].to_numpy()
    points = (points - points.min(axis=0)) / (np.ptp(points, axis=0).max() or 1)
    by_first = sorted(table.columns, key=lambda name: name != by)
    colourings = [_colouring(str(name), table[name]) for name in by_first]
    plain = {"name": "nothing", "legend": [], "colours": [COLOURS[0]] * len(table)}
    return {
        "kind": "map",
        "names": list(map(str, table.index)),
        "points": points.tolist(),
        "height": points[:, 1].max(),
        "colourings": [*filter(None, colourings), plain | {"values": [""] * len(table)}],
    }


def _colouring(name: str, column: pd.Series[Any]) -> dict[str, Any] | None:
    distinct, numeric = column.dropna().unique(), column.dtype.kind in "iuf"
    texts = column.map(lambda cell: f"{cell:.6g}" if numeric else str(cell), na_action="ignore")
    if len(distinct) < 2 or (not numeric and len(distinct) == len(column) > _MOST_CATEGORIES):
        return None
    if numeric and len(distinct) > len(COLOURS):
        finite = column.where(np.isfinite(column.astype(float)))
        low, high = finite.min(), finite.max()

        def shade(value: float) -> str:
            return matplotlib.colors.to_hex(matplotlib.cm.viridis((value - low) / (high - low)))

        legend = [(f"{value:.4g}", shade(value)) for value in np.linspace(low, high, 5)]
        colours = finite.map(shade, na_action="ignore")
    else:
        counts = texts.value_counts()
        levels = sorted(counts.index[:_MOST_CATEGORIES], key=float if numeric else str)
        legend = list(zip(levels, map(matplotlib.colors.to_hex, palette(len(levels))), strict=True))
        colours = texts.map(dict(legend))
    if colours.isna().any():
        legend.append(("other or missing", _NO_COLOUR))
    return {
        "name": name,
        "legend": legend,
        "colours": list(colours.fillna(_NO_COLOUR)),
        "values": list(texts.fillna("missing")),
    }


def _quick_distances(graphs: ns.Dataset, nodes: ns.Nodes) -> list[ns.BoundDistance]:
    """Those that mean something on these graphs, and that compare many pairs at once."""
    pairs = len(graphs) ** 2 / 2 * max(1, max(graph.n for graph in graphs.values()) / 300) ** 3

    def is_quick(distance: ns.BoundDistance) -> bool:
        traits = distance.definition
        metrics = [part.metric for part in distance.parts or [distance]]
        in_bulk = all(metric.block or metric.broadcasts for metric in metrics)
        cheap = traits.cost != "cubic" or (traits.order == 1 and pairs <= _MOST_PAIRS_CUBIC)
        return in_bulk and cheap

    return list(filter(is_quick, ns.resolve_distances(ns.suitable_distances(graphs, nodes=nodes))))


def _tests(contents: Contents, graphs: ns.Dataset, shared: dict[str, Any]) -> list[str]:
    """Gives the distances that have values."""
    by = shared["by"]
    with contents.section(f"Do the networks go with {by}?") as section:
        table = ns.regress(graphs, distances=_quick_distances(graphs, shared["nodes"]), **shared)
        adjust, rows = table.attrs["adjust"], without_attrs(table).query("status == 'ok'")
        ns.require(len(rows), f"no distance has values on these graphs: {table['note'].iloc[0]}")
        best, distances = rows.iloc[0], list(rows["distance"].unique())
        section.figure(ns.plot_regress(table), f"The share of each distance that {by} explains.")
        rows = rows.drop(columns="status")
        is_pair = ~rows["term"].isin([best["term"], *adjust])
        section.table(rows[~is_pair], "Each term, given all the others.")
        if len(pairs := rows[is_pair & (rows["distance"] == best["distance"])]):
            caption = f"Each pair of groups, under {best['distance']}."
            section.table(pairs.drop(columns=["spread_f", "spread_p"]), caption)
        allowing = f", allowing for {in_words(adjust)}" if adjust else ""
        evidence = f"p = {best['p_adjusted']:.2g}, adjusted for {len(distances)} distances"
        if best["p_adjusted"] > ns.LEVEL:
            sentences = [f"Nothing shows that the networks go with {by}{allowing} ({evidence})."]
        else:
            sentences = [
                f"The networks go with {by}{allowing}: it explains {best['r2']:.0%} of the "
                f"variation under {best['distance']} ({evidence})."
            ]
            if best["spread_p"] <= ns.LEVEL:
                sentences.append("The groups also differ in how varied their networks are.")
            sentences += _given_density(graphs, distances, shared | {"adjust": adjust})
            used = [by, *adjust, shared.get("subject")]
            if rivals := _unbalanced(graphs.table, by, set(graphs.annotations).difference(used)):
                sentences.append(
                    f"This does not allow for {in_words(rivals)}, which could be the cause: "
                    f'`adjust="{",".join(rivals)}"` tests that.'
                )
        contents.findings.append(" ".join(sentences))
    contents.distances += distances
    contents.methods.append(
        f"Each distance was regressed on {in_words([by, *adjust], 20)} (McArdle and Anderson "
        f"2001), with {_PERMUTATIONS:,} permutations of the residuals (Freedman and Lane 1983). "
        "The p-values were adjusted over the distances by the largest standardised statistic."
    )
    return distances


def _given_density(graphs: ns.Dataset, distances: list[str], shared: dict[str, Any]) -> list[str]:
    try:
        given: dict[str, Any] = shared | {"adjust": [*shared["adjust"], "density"]}
        p_value = ns.regress(graphs, distances=distances, **given)["p_adjusted"].iloc[0]
    except ns.InputError:  # density is constant, or is allowed for already
        return []
    verdict = "holds" if p_value <= ns.LEVEL else "is no longer clear"
    return [f"That {verdict} when density is allowed for (p = {p_value:.2g})."]


def _unbalanced(table: pd.DataFrame, by: str, others: set[str]) -> list[str]:
    """The other columns that go with `by`, apart from ids and those that only restate it."""
    found = []
    for name in sorted(others):
        pair = table[[by, name]].dropna()
        few = [pair[each].nunique() <= min(_MOST_CATEGORIES, len(pair) / 4) for each in pair]
        numeric = [pair[each].dtype.kind in "iuf" for each in pair]
        decides_by = len(pair.drop_duplicates()) == pair[name].nunique()
        if pair.nunique().min() < 2 or decides_by:
            continue
        p_value: Any
        if all(few):
            p_value = scipy.stats.chi2_contingency(pd.crosstab(pair[by], pair[name])).pvalue
        elif all(numeric):
            p_value = scipy.stats.spearmanr(pair).pvalue
        elif few[0] and numeric[1]:
            p_value = scipy.stats.kruskal(*(rows[name] for _, rows in pair.groupby(by))).pvalue
        elif few[1] and numeric[0]:
            p_value = scipy.stats.kruskal(*(rows[by] for _, rows in pair.groupby(name))).pvalue
        else:
            continue
        if p_value <= ns.LEVEL:
            found.append(name)
    return found


def _best_distance(
    contents: Contents, graphs: ns.Dataset, distances: list[str], shared: dict[str, Any]
) -> None:
    by = shared["by"]
    with contents.section(f"Which distance predicts {by} best?", optional=True) as section:
        unadjusted = {key: value for key, value in shared.items() if key != "adjust"}
        table = ns.choose(graphs, distances=distances, **unadjusted)
        section.figure(ns.plot_choice(table), "Each distance's accuracy, with its interval.")
        section.table(table.drop(columns="status"), "From each network's nearest neighbours.")
        caveat = " Prediction allows for no other column." if shared.get("adjust") else ""
        contents.findings.append(table.attrs["verdict"] + caveat)
        contents.methods.append(
            "Prediction was from up to five nearest neighbours, leaving out one subject at a time, "
            "and the winner's accuracy is from nested folds."
        )


def _parts(contents: Contents, graphs: ns.Dataset, shared: dict[str, Any]) -> None:
    by = shared["by"]
    with contents.section(f"The nodes and subnetworks that go with {by}", optional=True) as section:
        sentences = []
        for level, rows in (("nodes", 50), ("subnetworks", 20)):
            table = ns.explain_cohort(graphs, level=level, **shared)  # type: ignore[arg-type]
            if len(table):
                section.figure(ns.plot_explanation(table), f"The {level} that go with {by}.")
                section.table(table, f"The {level}, the strongest first.", most=rows)
            sentences.append(_part_findings(without_attrs(table), level, by))
        contents.findings.append(" ".join(sentences))
        contents.methods.append(
            "Each node was tested on its row of weights, and subnetworks as the components of the "
            "edges past |t| = 3 (Zalesky et al. 2010), each with family-wise error control."
        )


def _part_findings(table: pd.DataFrame, level: str, by: str) -> str:
    clear = table[table["p_adjusted"] <= ns.LEVEL]
    if clear.empty:
        return f"No single {level[:-1]} clearly goes with {by}."
    if level == "subnetworks":
        largest = clear.nlargest(1, "edges").iloc[0]
        among = f"of {len(clear)} subnetworks that go" if len(clear) > 1 else "subnetwork that goes"
        return (
            f"The largest {among} with it has {counted(largest['edges'], 'edge')} (adjusted "
            f"p = {largest['p_adjusted']:.2g}), which says nothing of any single edge."
        )
    names = clear["node"].astype(str)
    if "name" in clear:
        names = (clear["name"].dropna().astype(str) + " (" + names + ")").fillna(names)
    go = "goes" if len(clear) == 1 else "go"
    return (
        f"{len(clear):,} of {len(table):,} nodes {go} with {by}, most strongly "
        f"{in_words(names.head(3))}."
    )
