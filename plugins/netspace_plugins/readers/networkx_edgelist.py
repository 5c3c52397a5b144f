"""What `networkx.write_edgelist` writes by default: two nodes and a Python dict on each line."""

import re

import netspace as ns

from .records import Edge, from_records

_NODE = r"(\([^()]*\)|[^\s,;]+)"
_LINE = re.compile(rf"{_NODE}[ \t,;]{_NODE}[ \t,;]\{{(.*)\}}")
_ATTRIBUTE = re.compile(r"'([^']*)': (?:np\.\w+\()?'?([^,')]*)")


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    edges = []
    for number, line in enumerate(map(str.strip, file.text.split("\n")), 1):
        if found := _LINE.fullmatch(line):
            attributes = dict(_ATTRIBUTE.findall(found[3]))
            edges.append(Edge(found[1], found[2], attributes, None))
        elif line and not line.startswith("#"):
            raise ns.InputError(f"line {number} is not two names without spaces and a {{…}}")
    return from_records(file, options, None, edges)


READER = ns.Reader(
    "networkx",
    read,
    "networkx's edge lists, with lines such as `a b {'weight': 2}`.",
    recognises=lambda file: re.match(rb"(#.*\n)*[^{\n]+[ \t,;]\{(\}|'\w)", file.start),
)
