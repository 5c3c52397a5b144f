"""The ways in which pandas, NumPy, SciPy, networkx, igraph, R and MATLAB save a graph.

The Python libraries write their own files. R's and MATLAB's text is imitated, and SciPy writes
the .mat files. Each writer takes a `Network` and a path, and `WRITERS` says what the file keeps.
"""

import json
import re
from dataclasses import dataclass
from functools import partial

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import scipy

import netspace as ns


@dataclass(frozen=True)
class Network:
    names: list
    matrix: np.ndarray
    directed: bool
    weighted: bool

    @property
    def frame(self):
        return pd.DataFrame(self.matrix, self.names, self.names)

    @property
    def ends(self):
        return np.nonzero(self.matrix if self.directed else np.triu(self.matrix))

    def edges(self, columns=(0, 1, 2), names=None):
        ends = [np.array(names or self.names, dtype=object)[end].tolist() for end in self.ends]
        cells = [*ends, self.matrix[self.ends]] if self.weighted else ends
        return pd.DataFrame(dict(zip(columns, cells, strict=False)))

    @property
    def networkx(self):
        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.names)
        add = graph.add_weighted_edges_from if self.weighted else graph.add_edges_from
        add(self.edges().itertuples(index=False, name=None))
        return graph

    @property
    def igraph(self):
        graph = igraph.Graph(len(self.names), np.transpose(self.ends).tolist(), self.directed)
        graph.vs["name"] = list(map(str, self.names))
        if self.weighted:
            graph.es["weight"] = self.matrix[self.ends].tolist()
        return graph

    def numbered(self, start, prefix=""):
        return [f"{prefix}{start + i}" for i in range(len(self.names))]

    def expected(self, kept):
        """The graph that a file can give, if it keeps only what the words in `kept` name."""
        labels = {
            "names": self.names,
            "from0": self.numbered(0),
            "from1": self.numbered(1),
            "V": self.numbered(1, "V"),
            "X": self.numbered(1, "X"),
            "Var": self.numbered(1, "Var"),
        }[kept.split()[0]]
        weights = self.matrix[self.ends] if "bare" not in kept else None
        graph = ns.Graph.from_edges(labels, *self.ends, weights, directed=self.directed)
        if "matrix" in kept:
            return graph.as_undirected() if (graph.dense() == graph.dense().T).all() else graph
        if "whole" in kept:
            return graph
        graph = graph.as_undirected()
        return graph if "nodes" in kept else graph.on_nodes(graph.labels[graph.degrees > 0])


def r_write(frame, path, sep=",", rows=True, columns=True, quote=True, corner=True, dec="."):
    """R's `write.table`, and so `write.csv` and `write.csv2`. MATLAB's text is a case of it."""

    def cell(value):
        if isinstance(value, str):
            return f'"{value}"' if quote else value
        return "NA" if np.isnan(value) else f"{value:.15g}".replace(".", dec)

    lines = [[*([""] if rows and corner else []), *map(str, frame.columns)]] if columns else []
    for name, *cells in frame.itertuples(name=None):
        lines.append([str(name), *cells] if rows else cells)
    path.write_text("".join(sep.join(map(cell, line)) + "\n" for line in lines), encoding="utf-8")


def r_name(name):
    """What `data.frame` and `read.csv` make of a column's name."""
    return re.sub(r"^(?![^\W\d_])", "X", re.sub(r"[^\w.]", ".", str(name)))


def r_matrix(network, path, side="names", top="names", diagonal=None, **style):
    labels = {
        "names": network.names,
        "mangled": list(map(r_name, network.names)),
        "numbers": network.numbered(1),
    }
    matrix = network.matrix.astype(float)
    if diagonal is not None:
        np.fill_diagonal(matrix, diagonal)
    columns = labels.get(top) or network.numbered(1, top)
    r_write(pd.DataFrame(matrix, labels[side], columns), path, **style)


def r_edges(network, path, names=("from", "to", "weight"), **style):
    edges = network.edges(names)
    r_write(edges.set_axis(range(1, len(edges) + 1)), path, **style)


def matlab_table(network, path):
    frame = network.frame.reset_index(names="Row")
    r_write(frame, path, rows=False, quote=any("," in str(name) for name in network.names))


def matlab_edges(network, path):
    r_edges(network, path, ("EndNodes_1", "EndNodes_2", "Weight"), rows=False)


def numbered_edges(network, start):
    return network.edges(names=list(range(start, start + len(network.names)))).to_numpy()


def with_nan_diagonal(network):
    return network.frame.mask(np.eye(len(network.names), dtype=bool))


def as_json(make):
    return lambda network, path: path.write_text(json.dumps(make(network.networkx)))


def by_networkx(write, **options):
    return lambda network, path: write(network.networkx, path, **options)


def by_igraph(format, **options):
    return lambda network, path: network.igraph.write(str(path), format, **options)


def igraph_list(format, network, path):
    network.igraph.write(str(path), format, weights="weight" if network.weighted else None)


def pandas_matrix(labelled=True, **options):
    def write(network, path):
        (network.frame if labelled else pd.DataFrame(network.matrix)).to_csv(path, **options)

    return write


def pandas_edges(columns=("source", "target", "weight"), **options):
    return lambda network, path: network.edges(columns).to_csv(path, **options)


def matlab(make):
    return lambda network, path: scipy.io.savemat(path, make(network.matrix.astype(float)))


def in_a_cell(matrix):
    cell = np.empty((1, 1), dtype=object)
    cell[0, 0] = matrix
    return {"networks": cell}


sparse = scipy.sparse.csr_array
R_TABLE = {"sep": " ", "corner": False}
NO_LABELS = {"rows": False, "columns": False}

WRITERS = {
    "pandas matrix.csv": ("names matrix", pandas_matrix()),
    "pandas matrix.tsv": ("names matrix", pandas_matrix(sep="\t")),
    "pandas matrix, European.csv": ("names matrix", pandas_matrix(sep=";", decimal=",")),
    "pandas matrix, named index.csv": ("names matrix", pandas_matrix(index_label="region")),
    "pandas matrix, no index.csv": ("names matrix", pandas_matrix(index=False)),
    "pandas matrix, no header.csv": ("names matrix", pandas_matrix(header=False)),
    "pandas matrix, neither.csv": ("from0 matrix", pandas_matrix(header=False, index=False)),
    "pandas array.csv": ("from0 matrix", pandas_matrix(False)),
    "pandas array, no index.csv": ("from0 matrix", pandas_matrix(False, index=False)),
    "pandas array, no header.csv": ("from0 matrix", pandas_matrix(False, header=False)),
    "pandas NaN diagonal.csv": ("names matrix", lambda g, p: with_nan_diagonal(g).to_csv(p)),
    "pandas NaN diagonal, no labels.csv": (
        "from0 matrix",
        lambda g, p: with_nan_diagonal(g).to_csv(p, header=False, index=False),
    ),
    "pandas matrix.xlsx": ("names matrix", lambda g, p: g.frame.to_excel(p)),
    "pandas matrix.parquet": (
        "names matrix",
        lambda g, p: g.frame.rename(columns=str).to_parquet(p),
    ),
    "pandas edges.csv": ("names", pandas_edges()),
    "pandas edges, no index.csv": ("names", pandas_edges(index=False)),
    "pandas edges, neither.tsv": ("names", pandas_edges(index=False, header=False, sep="\t")),
    "pandas edges, own names.csv": ("names", pandas_edges(("gene1", "gene2", "r"), index=False)),
    "pandas edges, no names.csv": ("names", pandas_edges((0, 1, 2))),
    "pandas edges, no names or index.csv": ("names", pandas_edges((0, 1, 2), index=False)),
    "pandas edges.xlsx": ("names", lambda g, p: g.edges(("From", "To", "Weight")).to_excel(p)),
    "pandas edges.parquet": ("names", lambda g, p: g.edges(("u", "v", "weight")).to_parquet(p)),
    "NumPy matrix.txt": ("from0 matrix", lambda g, p: np.savetxt(p, g.matrix)),
    "NumPy matrix.csv": ("from0 matrix", lambda g, p: np.savetxt(p, g.matrix, "%g", ",")),
    "NumPy matrix, header.csv": (
        "names matrix needs-words",
        lambda g, p: np.savetxt(p, g.matrix, "%g", ",", header=",".join(map(str, g.names))),
    ),
    "NumPy matrix.npy": ("from0 matrix", lambda g, p: np.save(p, g.matrix)),
    "NumPy matrix.npz": ("from0 matrix", lambda g, p: np.savez_compressed(p, A=g.matrix)),
    "NumPy edges.txt": ("from0", lambda g, p: np.savetxt(p, numbered_edges(g, 0))),
    "NumPy edges.npy": ("from0", lambda g, p: np.save(p, numbered_edges(g, 0))),
    "SciPy.npz": ("from0 matrix", lambda g, p: scipy.sparse.save_npz(p, sparse(g.matrix))),
    "SciPy.mtx": ("from0 matrix", lambda g, p: scipy.io.mmwrite(p, sparse(g.matrix))),
    "networkx.edgelist": ("names needs-words", by_networkx(nx.write_edgelist)),
    "networkx weighted.txt": ("names needs-words", by_networkx(nx.write_weighted_edgelist)),
    "networkx.adjlist": ("names bare nodes needs-words", by_networkx(nx.write_adjlist)),
    "networkx multiline.adjlist": (
        "names nodes needs-words",
        by_networkx(nx.write_multiline_adjlist),
    ),
    "networkx.gml": ("names whole", by_networkx(nx.write_gml)),
    "networkx.graphml": ("names whole", by_networkx(nx.write_graphml)),
    "networkx.gexf": ("names whole", by_networkx(nx.write_gexf)),
    "networkx.net": ("names whole", by_networkx(nx.write_pajek)),
    "networkx node-link.json": ("names whole", as_json(partial(nx.node_link_data, edges="edges"))),
    "networkx adjacency.json": ("names whole", as_json(nx.adjacency_data)),
    "networkx.cyjs": ("names whole", as_json(nx.cytoscape_data)),
    "igraph edges.txt": ("from0 bare", by_igraph("edgelist")),
    "igraph.ncol": ("names needs-words needs-ascii", partial(igraph_list, "ncol")),
    "igraph.lgl": ("names nodes needs-words needs-ascii", partial(igraph_list, "lgl")),
    "igraph.gml": ("names whole", by_igraph("gml")),
    "igraph.graphml": ("names whole", by_igraph("graphml")),
    "igraph.net": ("names whole", by_igraph("pajek")),
    "igraph adjacency.txt": ("from0 bare matrix", by_igraph("adjacency")),
    "R write.csv.csv": ("names matrix", r_matrix),
    "R write.csv2.csv": ("names matrix", partial(r_matrix, sep=";", dec=",")),
    "R write.table.txt": ("names matrix", partial(r_matrix, **R_TABLE)),
    "R write.table.tsv": ("names matrix", partial(r_matrix, sep="\t", corner=False, quote=False)),
    "R data frame.csv": ("names matrix", partial(r_matrix, top="mangled")),
    "R NA diagonal.csv": ("names matrix", partial(r_matrix, diagonal=np.nan)),
    "R unit diagonal.csv": ("names matrix", partial(r_matrix, diagonal=1, rows=False)),
    "R column names only.csv": ("names matrix needs-own-names", partial(r_matrix, side="numbers")),
    "R no names.csv": ("from1 matrix", partial(r_matrix, side="numbers", top="V")),
    "R no names.txt": ("from1 matrix", partial(r_matrix, side="numbers", top="V", **R_TABLE)),
    "R no names or row names.csv": ("V matrix", partial(r_matrix, top="V", rows=False)),
    "R data frame, no row names.csv": ("X matrix", partial(r_matrix, top="X", rows=False)),
    "R no labels.txt": ("from0 matrix", partial(r_matrix, sep=" ", **NO_LABELS)),
    "R edges.csv": ("names", r_edges),
    "R edges.txt": ("names", partial(r_edges, **R_TABLE)),
    "R edges, no row names.csv": ("names", partial(r_edges, rows=False)),
    "R edges, no names.csv": ("names", partial(r_edges, names=("V1", "V2", "V3"))),
    "R edges, no names or row names.csv": (
        "names",
        partial(r_edges, names=("V1", "V2", "V3"), rows=False),
    ),
    "R melted.csv": ("names", partial(r_edges, names=("Var1", "Var2", "value"))),
    "MATLAB dense.mat": ("from0 matrix", matlab(lambda a: {"A": a, "n": len(a)})),
    "MATLAB sparse.mat": ("from0 matrix", matlab(lambda a: {"A": sparse(a)})),
    "MATLAB struct.mat": ("from0 matrix", matlab(lambda a: {"Problem": {"A": a, "name": "x"}})),
    "MATLAB cell.mat": ("from0 matrix", matlab(in_a_cell)),
    "MATLAB edges.mat": (
        "from1",
        lambda g, p: scipy.io.savemat(p, {"E": numbered_edges(g, 1) * 1.0}),
    ),
    "MATLAB -ascii.mat": ("from0 matrix", lambda g, p: np.savetxt(p, g.matrix, "%16.7e", "")),
    "MATLAB writematrix.csv": ("from0 matrix", partial(r_matrix, **NO_LABELS)),
    "MATLAB writetable.csv": ("names matrix", matlab_table),
    "MATLAB array2table.csv": ("Var matrix", partial(r_matrix, top="Var", rows=False, quote=False)),
    "MATLAB Edges.csv": ("names", matlab_edges),
}
"""By file name: what the file keeps, as `Network.expected` takes it, and its writer."""
