"""Pajek networks and projects. networkx misreads their partitions and empty sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

import netspace as ns

from .records import labels, mixed_graph

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINK_SECTIONS = {"*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"}


@dataclass
class _Network:
    n: int
    first_mode: int = 0
    """In a two-mode network, how many nodes are of the first kind."""
    names: dict[int, str] = field(default_factory=dict)
    links: list[tuple[int, int, float, bool]] = field(default_factory=list)
    weighted: bool = False
    entries: list[float] = field(default_factory=list)

    def node(self, word: str) -> int:
        if 0 <= (position := int(word) - 1) < self.n:
            return position
        raise ns.InputError(f"there is no vertex {word}")

    def add(self, section: str, words: list[str]) -> None:
        arcs = section.startswith("*arcs")
        if section == "*vertices":
            self.names[self.node(words[0])] = words[:2][-1]
        elif section == "*matrix":
            self.entries += map(float, words)
        elif section.endswith("list"):
            source, *targets = (self.node(word.lstrip("-")) for word in words)
            self.links += [(source, target, 1, arcs) for target in targets]
        else:
            weighted = len(words) > 2 and not words[2].isalpha()  # else a drawing instruction
            weight = float(words[2]) if weighted else 1
            self.links.append((self.node(words[0]), self.node(words[1]), weight, arcs))
            self.weighted |= weighted


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    networks: list[_Network] = []
    section, linked = "*network", False
    for number, line, words in _lines(file.text):
        try:
            if not line.startswith("*"):
                if section == "*vertices" or section in _LINK_SECTIONS:
                    networks[-1].add(section, words)
            elif (heading := words[0].lower()) != "*vertices":
                section, linked = heading, linked or heading in _LINK_SECTIONS
            elif section == "*network" or section in _LINK_SECTIONS:  # else a partition's
                count = file.declared_nodes(int(words[1]))
                networks.append(_Network(count, int(words[2]) if words[2:] else 0))
                section = heading
        except (ValueError, IndexError) as error:
            cause = error if isinstance(error, ns.InputError) else f"{line[:40]!r} is malformed"
            raise ns.InputError(f"line {number}, under {section.title()}: {cause}") from None
    ns.require(networks, "it has no *Vertices: if it is an edge list, give --input-format edgelist")
    ns.require(linked, "it is truncated: it has no *Edges, *Arcs or *Matrix")
    return [_build(file, network) for network in networks]


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("%"):
            yield number, line, _words(line)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


def _build(file: ns.Source, network: _Network) -> ns.Graph:
    nodes: list[str] | ns.Ints = np.arange(1, network.n + 1)
    if len(network.names) == network.n:
        names = [network.names[i] for i in range(network.n)]
        nodes = list(labels(file, range(1, network.n + 1), names))
    elif network.names:
        nodes = [network.names.get(i, str(i + 1)) for i in range(network.n)]
    if network.entries:
        ns.require(not network.links, "it has both a *Matrix and lists of links")
        return _from_entries(network, nodes)
    sources, targets, weights, arcs = np.array(network.links).reshape(-1, 4).T
    weights = weights if network.weighted else None
    return mixed_graph(nodes, sources, targets, weights, arcs if network.links else False)


def _from_entries(network: _Network, nodes: list[str] | ns.Ints) -> ns.Graph:
    rows, columns = network.first_mode or network.n, network.n - network.first_mode
    ns.require(len(network.entries) == rows * columns, f"its *Matrix is not {rows} by {columns}")
    matrix = np.reshape(network.entries, (rows, columns))
    if not network.first_mode:
        return ns.from_matrix(matrix, list(nodes))
    sources, targets = np.nonzero(matrix)
    return ns.Graph.from_edges(nodes, sources, targets + rows, matrix[sources, targets])


READER = ns.Reader(
    "pajek",
    read,
    "Pajek networks and projects.",
    suffixes=(".net", ".paj", ".pajek"),
    recognises=lambda file: re.search(rb"(?im)^\*vertices\s+\d", file.start),
)
