"""Formats that people bring and netspace does not read, so that each is refused by its name."""

import re

from netspace.common.errors import InputError

_SIGNATURES = {
    "Graphviz DOT": rb"(?is)((//|#)[^\n]*\n|/\*.*?\*/|\s)*+(strict\s+)?(di)?graph\b[^\n\[{,]*\s*\{",
    "XGMML": rb"(?is)<.*xgmml",
    "GDF": rb"(?i)nodedef>",
    "Tulip's TLP": rb"\(tlp\b",
    "Netdraw's VNA": rb"(?i)\*(node|tie) (data|properties)",
    "LEDA": rb"(#.*\n)*LEDA\.GRAPH",
    "DIMACS": rb"(c\b.*\n)*p (edge|col|sp|max|min) +\d+ +\d+",
    "HDF5, as MATLAB's -v7.3 writes it": rb"\x89HDF|MATLAB 7\.3",
    "R's RDS or RData": rb"RD[XA][23]\n|X\n\0\0\0",
    "a Python pickle, which could run code": rb"\x80[\x02-\x05]",
    "Arrow or Feather": rb"ARROW1",
    "SQLite": rb"SQLite format 3",
    "graph-tool's GT": rb"\xe2\x9b\xbe gt",
    "PDF": rb"%PDF-",
}
_SUFFIXES = {
    ".dot": "Graphviz DOT",
    ".gv": "Graphviz DOT",
    ".xgmml": "XGMML",
    ".tgf": "the Trivial Graph Format",
    ".cx": "Cytoscape's CX",
    ".cx2": "Cytoscape's CX",
    ".cys": "a Cytoscape session",
    ".gephi": "a Gephi project",
    ".d6": "digraph6",
    ".metis": "METIS",
    ".pt": "PyTorch's, which could run code",
    ".##h": "UCINET's binary",
    ".##d": "UCINET's binary",
    ".docx": "Word's",
}
UNREAD_SUFFIXES = frozenset(_SUFFIXES)


def refuse_unread(start: bytes, suffix: str) -> None:
    """Raise `InputError` for a file whose beginning or suffix is of a format that is not read."""
    by_content = (name for name, signature in _SIGNATURES.items() if re.match(signature, start))
    if name := next(by_content, _SUFFIXES.get(suffix)):
        way_out = "with -v7" if start.startswith(b"MATLAB") else "as GraphML or a table"
        raise InputError(f"its format is {name}, and netspace does not read it: save it {way_out}")
