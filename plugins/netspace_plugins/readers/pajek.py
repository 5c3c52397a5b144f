"""Pajek networks and projects. networkx misreads their partitions and empty sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

import netspace as ns

from .records import labels, numbered

_WORD = re.compile(r'"([^"]*)"|(\S+)')
_LINK_SECTIONS = {"*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"}


@dataclass
class _Relation:
    name: str
    links: list[float] = field(default_factory=list)
    """For each link in turn: its source, its target, its weight, and whether it is an arc."""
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
            for target in targets:
                relation.links += source, target, 1, arcs
        else:
            weighted = len(words) > 2 and not _is_drawing_instruction(words[2])
            weight = float(words[2]) if weighted else 1
            relation.links += self.node(words[0]), self.node(words[1]), weight, arcs
            relation.weighted |= weighted

    def add_plain_links(self, section: str, lines: list[str]) -> bool:
        """Add a whole section at once, if it is just columns of vertices and any weights."""
        if section not in ("*arcs", "*edges") or not any(lines):
            return False
        try:
            rows = np.loadtxt(lines, comments=None, ndmin=2)
        except ValueError:
            return False
        ends, weighted = rows[:, :2] - 1, rows.shape[1] > 2
        are_vertices = (ends >= 0) & (ends < self.n) & (ends == ends.round())
        if rows.shape[1] < 2 or not are_vertices.all():
            return False
        weights = rows[:, 2] if weighted else np.ones(len(rows))
        arcs = np.full(len(rows), section == "*arcs")
        relation = self.relation(self.current)
        relation.links += np.column_stack([ends, weights, arcs]).ravel().tolist()
        relation.weighted |= weighted
        return True


def _is_drawing_instruction(word: str) -> bool:
    return word.isalpha() and word.lower() not in ("na", "nan", "inf")


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    networks: list[_Network] = []
    section, linked = "*network", False
    for start, title, lines in _sections(file.text):
        number, line, words = start, title, _words(title)
        heading = words[0].lower()
        try:
            if heading != "*vertices":
                section = heading
            elif section == "*network" or section in _LINK_SECTIONS:  # else a partition's
                count = file.declared_nodes(int(words[1]))
                networks.append(_Network(count, int(words[2]) if words[2:] else 0))
                section = heading
            if section in _LINK_SECTIONS:
                networks[-1].open(title)
                linked = True
            elif section != "*vertices":
                continue
            if not networks[-1].add_plain_links(section, lines):
                for line in lines:
                    number += 1
                    if line and not line.startswith("%"):
                        networks[-1].add(section, _words(line))
        except (ValueError, IndexError) as error:
            cause = error if isinstance(error, ns.InputError) else f"{line[:40]!r} is malformed"
            raise ns.InputError(f"line {number}, under {section.title()}: {cause}") from None
    ns.require(networks, 'it has no *Vertices: if it is an edge list, give `format="edgelist"`')
    ns.require(linked, "it is truncated: it has no *Edges, *Arcs or *Matrix")
    return numbered([_build(file, options, network) for network in networks])


def _sections(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each heading's line number and text, and the lines under it."""
    lines = list(map(str.strip, text.split("\n")))
    starts = [i for i, line in enumerate(lines) if line.startswith("*")]
    for start, stop in pairwise([*starts, len(lines)]):
        yield start + 1, lines[start], lines[start + 1 : stop]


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
            return _from_entries(options, network, relation.entries, nodes)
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


def _from_entries(
    options: ns.ReadOptions, network: _Network, entries: list[float], nodes: list[str] | ns.Ints
) -> ns.Graph:
    rows, columns = network.first_mode or network.n, network.n - network.first_mode
    ns.require(len(entries) == rows * columns, f"its *Matrix is not {rows} by {columns}")
    matrix = np.reshape(entries, (rows, columns))
    if not network.first_mode:
        return options.from_matrix(matrix, list(nodes), arcs=True)
    sources, targets = np.nonzero(matrix)
    return ns.Graph.from_edges(nodes, sources, targets + rows, matrix[sources, targets])


READER = ns.Reader(
    "pajek",
    read,
    "Pajek networks and projects.",
    suffixes=(".net", ".paj", ".pajek"),
    recognises=lambda file: re.search(rb"(?im)^\*vertices\s+\d", file.start),
)
