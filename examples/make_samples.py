"""Write the files that the manual's examples name. All of the data is made up.

Run `python examples/make_samples.py`, and then try the examples in the new folder `samples`.
"""

import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

import netspace as ns

REGIONS = [f"region{number:02}" for number in range(1, 17)]
PLUGIN = '''\
import netspace as ns


@ns.hookimpl
def netspace_distances():
    """The Euclidean distance between two degree distributions."""
    return [ns.Distance("mine", descriptor="degree-distribution", metric="euclidean")]
'''


def write_pair(folder: Path) -> None:
    """A small world, and a copy in which node 0 has gained five edges and node 20 has lost one."""
    a = nx.connected_watts_strogatz_graph(40, 6, 0.1, seed=1)
    b = a.copy()
    b.add_edges_from((0, node) for node in range(10, 35, 5))
    b.remove_edge(20, min(b[20].keys() - {0}))
    nx.write_gml(a, folder / "a.gml")
    nx.write_gml(b, folder / "b.gml")
    nx.to_pandas_edgelist(b).to_csv(folder / "b.csv", index=False)


def write_families(folder: Path) -> None:
    """Five networks of different sizes from each of three models."""
    for seed, n in enumerate(range(40, 50, 2)):
        families = {
            "rings": nx.connected_watts_strogatz_graph(n, 6, 0.05, seed=seed),
            "hubs": nx.barabasi_albert_graph(n, 3, seed=seed),
            "random": nx.gnm_random_graph(n, 3 * n, seed=seed),
        }
        for family, graph in families.items():
            (folder / "networks" / family).mkdir(parents=True, exist_ok=True)
            nx.write_gml(graph, folder / "networks" / family / f"{family}{n}.gml")


def write_scan(weights: np.ndarray, path: Path) -> None:
    upper = np.triu(weights.clip(min=0), 1).round(3)
    path.parent.mkdir(exist_ok=True)
    pd.DataFrame(upper + upper.T, REGIONS, REGIONS).to_csv(path)


def write_cohort(folder: Path) -> None:
    """Patients have four stronger edges at region01. A treatment weakens them again."""
    rng = np.random.default_rng(0)
    shape = len(REGIONS), len(REGIONS)
    common = rng.uniform(4, 9, shape)
    edge_chance = rng.choice([0.05, 0.95], shape, p=[0.6, 0.4])
    illness = np.zeros(shape)
    illness[0, 1:5] = 3
    edge_chance[0, 1:5] = 1
    participants, sessions = [], []
    for number in range(1, 25):
        name, group = f"sub-{number:02}", "patient" if number % 2 else "control"
        participants.append((name, group, rng.choice(["F", "M"]), round(rng.uniform(8, 18), 1)))
        is_joined = rng.random(shape) < edge_chance
        healthy = common + rng.normal(size=shape)
        scan = healthy + illness if group == "patient" else healthy
        write_scan(is_joined * scan, folder / "scans" / f"{name}.csv")
        if group == "patient":
            for session, weights in [("before", scan), ("after", healthy)]:
                measured = is_joined * (weights + rng.normal(scale=0.5, size=shape))
                write_scan(measured, folder / session / f"{name}_{session}.csv")
                sessions.append((f"{name}_{session}", name, session))
    for table, rows, columns in [
        ("participants.tsv", participants, ["participant_id", "group", "sex", "age"]),
        ("sessions.tsv", sessions, ["scan", "participant_id", "session"]),
    ]:
        pd.DataFrame(rows, columns=columns).to_csv(folder / table, sep="\t", index=False)


def office_contacts() -> pd.DataFrame:
    """An office's week. Work stays within teams, lunch mixes everyone, and few stay at night."""
    rng = np.random.default_rng(0)
    people, team = 40, 8
    hours = []
    for hour in range(24 * 7):
        clock = hour % 24
        present = 6 + round((people - 6) * np.exp(-(((clock - 13) / 4) ** 2)))
        source = rng.integers(present, size=4 * present)
        teammate = (source - source % team + rng.integers(team, size=len(source))) % present
        target = rng.integers(present, size=len(source)) if clock in (12, 13) else teammate
        seconds = 3600 * hour + rng.integers(3600, size=len(source))
        time = pd.Timestamp("2024-03-04") + pd.to_timedelta(seconds, unit="s")
        hours.append(pd.DataFrame({"time": time, "source": source, "target": target}))
    return pd.concat(hours).query("source != target")


def write_years(folder: Path) -> None:
    """A network for each year, whose two communities become three in 2012."""
    (folder / "years").mkdir()
    for year in range(2000, 2024):
        sizes = [15, 15] if year < 2012 else [10, 10, 10]
        graph = nx.random_partition_graph(sizes, 0.6, 0.05, seed=year)
        nx.write_edgelist(graph, folder / "years" / f"{year}.txt", data=False)


def write_samples(folder: Path) -> None:
    write_pair(folder)
    write_families(folder)
    write_cohort(folder)
    office_contacts().to_csv(folder / "contacts.dat", index=False)
    write_years(folder)
    (folder / "mine.py").write_text(PLUGIN)
    ns.sweep("ws", n=30, k=8, p=[0.01, 0.1], pairs=8, distances="POR", db=folder / "laptop.db")


if __name__ == "__main__":
    samples = Path("samples")
    if samples.exists():
        sys.exit("samples already exists. Move or remove it, and run this again.")
    samples.mkdir()
    write_samples(samples)
    print(f"wrote {samples}/")
