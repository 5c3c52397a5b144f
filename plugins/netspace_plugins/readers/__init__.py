"""The built-in file formats."""

import netspace as ns

from . import (
    adjacency,
    arrays,
    delimited,
    edgelist,
    gexf,
    gml,
    graph6,
    graphml,
    matrix_market,
    networkx_edgelist,
    node_link,
    pajek,
    sif,
    tudataset,
)


@ns.hookimpl
def netspace_readers() -> list[ns.Reader]:
    return [
        adjacency.READER,
        arrays.READER,
        delimited.READER,
        edgelist.READER,
        gexf.READER,
        gml.READER,
        graph6.READER,
        graphml.READER,
        matrix_market.READER,
        networkx_edgelist.READER,
        node_link.READER,
        pajek.READER,
        sif.READER,
        tudataset.READER,
    ]
