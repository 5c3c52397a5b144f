"""The parameters that many public functions share, documented once."""

import re
import textwrap
from typing import TypeVar

Documented = TypeVar("Documented")

_PARAMETERS = {
    "distances": """\
distances : str, Distance, function or a list of those, optional
    Names or labels such as ``"POR"``, with any options as in ``"quantum:beta=0.5"``; a group
    such as ``"all"``; or plugins. The default is the paper's 20.""",
    "distance": """\
distance : str, Distance or function
    A name or label such as ``"POR"``, an `ns.Distance`, or a function of two networkx graphs.""",
    "nodes": """\
nodes : {"same", "union", "common"}, default "same"
    The nodes that aligned distances use. With "same" they are undefined where the graphs' nodes
    differ. "union" treats missing nodes as isolated, and "common" keeps those that all have.""",
    "approximate": """\
approximate : bool, default False
    Estimate each distance that has an approximation.""",
    "seed": """\
seed : int, default 0
    The seed of everything random.""",
    "db": """\
db : str, path or Store, optional
    A SQLite file or a Postgres URL. What it holds is reused, and what is computed is added.""",
    "jobs": """\
jobs : int, optional
    The number of worker processes, or 0 to compute in this one. The default is as many as the
    cores and the memory allow.""",
    "executor": """\
executor : concurrent.futures.Executor, Dask client or str, optional
    Where to compute instead of in local processes. A string is a Dask scheduler's address.""",
    "max_nodes": """\
max_nodes : int, optional
    The size limit of every distance, in place of its own.""",
    "progress": """\
progress : bool, default False
    Show a progress bar on standard error.""",
    "options": """\
**options
    The options of the distance or descriptor, as `netspace plugins show` lists them.""",
}


def shared_parameters(documented: Documented) -> Documented:
    """Replace each line of a docstring such as ``$db $jobs`` with those parameters' entries."""

    def entries(line: re.Match[str]) -> str:
        text = "\n".join(_PARAMETERS[name] for name in line[2].replace("$", "").split())
        return textwrap.indent(text, line[1])

    if documented.__doc__:  # `python -OO` strips docstrings
        documented.__doc__ = re.sub(r"(?m)^( *)(\$\w+( \$\w+)*)$", entries, documented.__doc__)
    return documented
