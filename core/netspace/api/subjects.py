"""Which graph of one group is of the same subject as which of the other."""

from __future__ import annotations

import logging
import re
from collections.abc import Hashable, Sequence
from itertools import compress, takewhile

from netspace.api.groups import Group
from netspace.common.errors import require
from netspace.common.notation import some_of

Words = tuple[str, ...]

log = logging.getLogger("netspace")


def match_subjects(a: Group, b: Group) -> dict[Hashable, Hashable]:
    """The names in A, each with its partner's in B. Graphs that have none are left out."""
    require(
        a.graphs and b.graphs, "`paired=True` needs two sets of networks: samples have no partners"
    )
    sizes = f"{len(a.graphs):,} and {len(b.graphs):,}"
    require(min(len(a.graphs), len(b.graphs)) > 1, f"`paired=True` needs two sets, not {sizes}")
    require(
        a.named == b.named,
        "`paired=True` matches graphs by name, and those of one side have none: "
        "name both sides, or give two lists in the same order",
    )
    if not a.named:
        require(
            len(a.graphs) == len(b.graphs),
            f"`paired=True` takes graphs without names in order, so it needs sides of one size, "
            f"not {sizes}",
        )
        return dict(zip(a.graphs, b.graphs, strict=True))

    partners = _partners(list(a.graphs), list(b.graphs))
    matched = set(partners.values())
    alone = [f"{name} (A)" for name in a.graphs if name not in partners]
    alone += [f"{name} (B)" for name in b.graphs if name not in matched]
    # A few matches among many names are more likely chance than the same subjects.
    require(
        2 * len(partners) > min(len(a.graphs), len(b.graphs)),
        "`paired=True` matches graphs on the part of their names that varies within a side, and "
        f"too few match, as in {next(iter(a.graphs))} and {next(iter(b.graphs))}. Name them by "
        f"subject. These have no partner: {some_of(alone)}",
    )
    first, second = next(iter(partners.items()))
    log.info(f"{len(partners):,} subjects are paired by name, such as {first} with {second}")
    if alone:
        log.warning(f"left out, as they have no partner: {some_of(alone, most=50)}")
    return partners


def _partners(ours: list[Hashable], theirs: list[Hashable]) -> dict[Hashable, Hashable]:
    """By whole names if the sides share any, and otherwise by their varying parts."""
    if shared := set(ours) & set(theirs):
        return {name: name for name in ours if name in shared}
    first, second = _by_subject(ours), _by_subject(theirs)
    return {name: second[subject] for subject, name in first.items() if subject in second}


def _by_subject(names: list[Hashable]) -> dict[Words, Hashable]:
    found: dict[Words, Hashable] = {}
    for name, subject in zip(names, _varying_words(list(map(words_of, names))), strict=True):
        require(
            subject not in found,
            f"`paired=True` cannot tell whether {found.get(subject)} and {name} are one subject: "
            "rename one of them",
        )
        found[subject] = name
    return found


def words_of(name: Hashable) -> Words:
    """A name's words and whole numbers. Splitting numbers would match subject 12 with 22.

    >>> words_of("Sub-007_preTest")
    ('sub', '7', 'pre', 'test')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    words = re.findall(r"\d+|[^\W\d_]+", spaced.casefold())
    return tuple(word.lstrip("0") or "0" for word in words)


def _varying_words(names: Sequence[Words]) -> list[Words]:
    """Each name without the words that all have in the same place."""
    if len({len(words) for words in names}) == 1:
        varies = [len(set(column)) > 1 for column in zip(*names, strict=True)]
        return [tuple(compress(words, varies)) for words in names]
    start = _shared_start(names)
    end = _shared_start([words[start:][::-1] for words in names])
    return [words[start : len(words) - end] for words in names]


def _shared_start(names: Sequence[Words]) -> int:
    """How many words all the names begin with."""
    columns = zip(*names, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
