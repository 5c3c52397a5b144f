"""Generated cohorts, and the real ones where they are at hand."""

import numpy as np

import netspace as ns

NODES = 10
SOURCES, TARGETS = np.triu_indices(NODES, 1)


def noise(rows, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, len(SOURCES)))


def cohort(departures, **columns):
    """Complete graphs whose weights depart from one pattern by these rows."""
    weights = 20 + 2 * np.arange(len(SOURCES)) + departures
    graphs = [ns.Graph.from_edges(NODES, SOURCES, TARGETS, row) for row in weights]
    return ns.Dataset({f"g{i}": graph for i, graph in enumerate(graphs)}).with_columns(columns)


def study():
    """12 subjects seen twice. Being ill raises the first four edges, which all meet node 0."""
    who, visit = np.divmod(np.arange(24), 2)
    rng = np.random.default_rng(5)
    ill, site, age = who >= 7, np.array(list("abc"))[who % 3], rng.uniform(8, 18, 24)
    departures = noise(24) + 0.5 * noise(12, 1)[who] + 0.1 * np.outer(age, noise(1, 2))
    departures[ill, :4] += 4
    departures[visit == 1, -3:] -= 2
    return cohort(departures, ill=ill, site=site, age=age, who=who, visit=visit)


def real(shared, name):
    """The ADHD cohort or the mice."""
    folder = shared / "data/cohorts" / name
    return ns.load_dataset(next(folder.glob("*.xz")), next(folder.glob("participants.*")))
