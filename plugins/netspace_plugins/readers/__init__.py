"""The built-in file formats."""

import netspace as ns

from . import (
    arrays,
    cytoscape_table,
    gexf,
    gml,
    graph6,
    graphml,
    matrix_market,
    neighbours,
    networkx_edgelist,
    node_link,
    pajek,
    sif,
    tables,
    tudataset,
    ucinet,
)


@ns.hookimpl
def netspace_readers() -> list[ns.Reader]:
    return [
        *arrays.READERS,
        *neighbours.READERS,
        *tables.READERS,
        cytoscape_table.READER,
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
        ucinet.READER,
    ]
