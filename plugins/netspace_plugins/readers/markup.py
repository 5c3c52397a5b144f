"""XML, as GraphML and GEXF need it: without namespaces, which vary by version, or entities."""

import re
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import netspace as ns


def has_root(file: ns.Source, tag: str) -> bool:
    return file.start.startswith(b"<") and bool(re.search(rf"<(\w+:)?{tag}\b".encode(), file.start))


def parse(file: ns.Source, tag: str) -> Element:
    """The root element, which must be `tag`."""
    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = _refuse_entity
    try:
        parser.Parse((file.text if file.encoding else file.data).lstrip(), True)
    except expat.ExpatError as error:
        raise ns.InputError(f"its XML is truncated or malformed: {error}") from None
    root = builder.close()
    for element in root.iter():
        if ":" in element.tag:
            element.tag = element.tag.rpartition(":")[2]
    ns.require(root.tag == tag, f"it starts with <{root.tag}>, not <{tag}>")
    return root


def _refuse_entity(*declaration: object) -> None:
    raise ns.InputError("it declares XML entities, which can expand without limit: remove them")
