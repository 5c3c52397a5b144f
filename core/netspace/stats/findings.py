"""The edges and the nodes that a cohort's explanation speaks of, for its figure and its files."""

import pandas as pd


def edges_of(found: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table of edges, or the edges of a table's subnetworks with their p-values."""
    rows = pd.DataFrame(found)  # without `attrs`, which every step would copy
    if "source" in rows:
        return rows
    edges, p_values = pd.DataFrame(found.attrs["edges"]), rows.set_index("subnetwork")["p_adjusted"]
    return edges.assign(p_adjusted=edges["subnetwork"].map(p_values)).dropna(subset="p_adjusted")


def ends_of(edges: pd.DataFrame) -> pd.DataFrame:
    """A row for each node of some edges, with its `name` and `system` if the edges have them."""
    sides = []
    for end in ("source", "target"):
        headings = {end: "node", f"{end}_name": "name", f"{end}_system": "system"}
        sides.append(edges.filter(list(headings)).rename(columns=headings))
    return pd.concat(sides).drop_duplicates("node").sort_values("node", ignore_index=True)
