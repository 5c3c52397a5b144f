"""Pajek networks and projects. networkx misreads their partitions and empty sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

import netspace as ns

from .records import labels, numbered

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINK_SECTIONS = {"*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"}


@dataclass
class _Relation:
    name: str
    links: list[tuple[int, int, float, bool]] = field(default_factory=list)
    weighted: bool = False
    entries: list[float] = field(default_factory=list)


@dataclass
class _Network:
    n: int
    first_mode: int = 0
    """In a two-mode network, how many nodes are of the first kind."""
    names: dict[int, str] = field(default_factory=dict)
    relations: dict[str, _Relation] = field(default_factory=dict)
    current: str = ""
    """The number of the relation that the section in hand belongs to."""

    def open(self, line: str) -> None:
        """Start a section, whose heading may number and name a relation: `*Arcs :2 "likes"`."""
        heading = re.search(r':\s*(\d+)\s*"?([^"]*)', line)
        self.current = heading[1] if heading else ""
        if not heading and line.lower().startswith("*matrix") and self.relation("").entries:
            self.current = str(len(self.relations) + 1)
        relation = self.relation(self.current)
        if heading and heading[2]:
            relation.name = heading[2]

    def relation(self, number: str) -> _Relation:
        if number not in self.relations:
            self.relations[number] = _Relation(number)
        return self.relations[number]

    def node(self, word: str) -> int:
        if 0 <= (position := int(word) - 1) < self.n:
            return position
        raise ns.InputError(f"there is no vertex {word}")

    def add(self, section: str, words: list[str]) -> None:
        arcs = section.startswith("*arcs")
        if section == "*vertices":
            self.names[self.node(words[0])] = words[:2][-1]
            return
        number = self.current
        if words[0].endswith(":"):  # a line may name its own relation
            number, words = words[0][:-1], words[1:]
        relation = self.relation(number)
        if section == "*matrix":
            relation.entries += map(float, words)
        elif section.endswith("list"):
            source, *targets = (self.node(word.lstrip("-")) for word in words)
            relation.links += [(source, target, 1, arcs) for target in targets]
        else:
            weighted = len(words) > 2 and not words[2].isalpha()  # else a drawing instruction
            weight = float(words[2]) if weighted else 1
            relation.links.append((self.node(words[0]), self.node(words[1]), weight, arcs))
            relation.weighted |= weighted


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    networks: list[_Network] = []
    section, linked = "*network", False
    for number, line, words in _lines(file.text):
        try:
            if not line.startswith("*"):
                if section == "*vertices" or section in _LINK_SECTIONS:
                    networks[-1].add(section, words)
            elif (heading := words[0].lower()) != "*vertices":
                section, linked = heading, linked or heading in _LINK_SECTIONS
                if heading in _LINK_SECTIONS:
                    networks[-1].open(line)
            elif section == "*network" or section in _LINK_SECTIONS:  # else a partition's
                count = file.declared_nodes(int(words[1]))
                networks.append(_Network(count, int(words[2]) if words[2:] else 0))
                section = heading
        except (ValueError, IndexError) as error:
            cause = error if isinstance(error, ns.InputError) else f"{line[:40]!r} is malformed"
            raise ns.InputError(f"line {number}, under {section.title()}: {cause}") from None
    ns.require(networks, 'it has no *Vertices: if it is an edge list, give `format="edgelist"`')
    ns.require(linked, "it is truncated: it has no *Edges, *Arcs or *Matrix")
    return numbered([_build(file, options, network) for network in networks])


def _lines(text: str) -> Iterator[tuple[int, str, list[str]]]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("%"):
            yield number, line, _words(line)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


def _build(file: ns.Source, options: ns.ReadOptions, network: _Network) -> dict[str, ns.Graph]:
    nodes: list[str] | ns.Ints = np.arange(1, network.n + 1)
    if len(network.names) == network.n:
        names = [network.names[i] for i in range(network.n)]
        nodes = list(labels(file, range(1, network.n + 1), names))
    elif network.names:
        nodes = [network.names.get(i, str(i + 1)) for i in range(network.n)]

    def graph_of(relation: _Relation) -> ns.Graph:
        if relation.entries:
            ns.require(not relation.links, "it has both a *Matrix and lists of links")
            return _from_entries(network, relation.entries, nodes)
        sources, targets, weights, arcs = np.array(relation.links).reshape(-1, 4).T
        weighted = weights if relation.weighted else None
        return options.from_edges(nodes, sources, targets, weighted, arcs)

    relations = [
        relation
        for number, relation in network.relations.items()
        if number or relation.links or relation.entries
    ] or [_Relation("")]
    if len(relations) == 1:
        return {"": graph_of(relations[0])}
    graphs = {relation.name or "0": graph_of(relation) for relation in relations}
    ns.require(len(graphs) == len(relations), "two of its relations have the same name")
    return graphs


def _from_entries(network: _Network, entries: list[float], nodes: list[str] | ns.Ints) -> ns.Graph:
    rows, columns = network.first_mode or network.n, network.n - network.first_mode
    ns.require(len(entries) == rows * columns, f"its *Matrix is not {rows} by {columns}")
    matrix = np.reshape(entries, (rows, columns))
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
