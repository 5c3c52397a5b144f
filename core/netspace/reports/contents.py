"""What a report is made of: findings, then sections of text, figures and tables, then methods."""

from __future__ import annotations

import base64
import io
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

import netspace as ns

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_AN_INCH = 150
_CSS_PIXELS_AN_INCH = 100
_MOST_ROWS = 5_000

log = logging.getLogger("netspace")


@dataclass
class Section:
    """A heading with its blocks, each a dict for the template, and the notices of its work."""

    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def say(self, text: str) -> None:
        self.blocks.append({"kind": "text", "text": text})

    def figure(self, figure: Figure, description: str) -> None:
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=_DOTS_AN_INCH, metadata={"Software": None})
        data = base64.b64encode(image.getvalue()).decode()
        width = round(figure.get_figwidth() * _CSS_PIXELS_AN_INCH)
        self.blocks.append({"kind": "figure", "data": data, "width": width, "text": description})

    def table(self, table: pd.DataFrame, caption: str, most: int = _MOST_ROWS) -> None:
        """Columns that are empty are left out."""
        shown = without_attrs(table).head(most)
        shown = shown.loc[:, ~(shown.isna() | shown.eq("")).all()]
        if len(table) > most:
            caption += f" These are the first {most:,} of {len(table):,} rows."
        rows = [list(map(_cell, row)) for row in shown.astype(object).itertuples(index=False)]
        columns = [
            {"name": str(name), "numeric": column.dtype.kind in "iuf"}
            for name, column in shown.items()
        ]
        self.blocks.append({"kind": "table", "columns": columns, "rows": rows, "text": caption})


@dataclass
class Contents:
    """A report as it is put together."""

    title: str
    findings: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    distances: list[str] = field(default_factory=list)
    """The labels of those whose sources the methods cite."""

    @contextmanager
    def section(self, title: str, *, optional: bool = False) -> Iterator[Section]:
        """Add a section. An optional one that these graphs do not allow says why instead."""
        self.sections.append(section := Section(title))
        try:
            with listening(section.notices):
                yield section
        except (ns.InputError, ns.Undefined, ns.TooLarge) as error:
            if not optional:
                raise
            section.say(f"This was left out, because {error}.")

    def sources(self) -> dict[str, str]:
        """Each distance's name and the source that its description cites."""
        known = {row["label"]: row["name"] for row in ns.list_plugins()["distance"]}
        cited = {}
        for label in dict.fromkeys(re.split("[:~ ]", each)[0] for each in self.distances):
            text = ns.show_plugin(label) if label in known else ""
            if source := re.search(r"Source: (.*?)(\n\s*\n|$)", text, re.DOTALL):
                cited[f"{label} ({known[label]})"] = " ".join(source[1].split())
        return cited


@contextmanager
def listening(notices: list[str]) -> Iterator[None]:
    """Collect what netspace logs, since a reader of the page does not see the terminal."""

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            message = ns.redact(record.getMessage())
            is_progress = re.search(r": [\d,]+ of [\d,]+$", message)
            if message not in notices and not is_progress:
                notices.append(message)

    handler, level = Collector(logging.INFO), log.level
    log.addHandler(handler)
    log.setLevel(min(log.getEffectiveLevel(), logging.INFO))
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def without_attrs(table: pd.DataFrame) -> pd.DataFrame:
    """pandas copies `attrs` at every step, and those of subnetworks hold all their edges."""
    return pd.DataFrame(table)


def _cell(value: Any) -> tuple[str, float | None]:
    """A cell's text, and the number that it sorts by."""
    if pd.isna(value):
        return "", None
    if isinstance(value, bool):
        return "yes" if value else "no", None
    if isinstance(value, int):
        return str(value) if abs(value) < 10_000 else f"{value:,}", value
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:z.3g}", value
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d %H:%M %Z}".strip(), None
    return str(value), None


def in_words(names: Iterable[Any], most: int = 5) -> str:
    """A list as a sentence has it: "a, b and c", or "a, b and 7 more"."""
    texts = list(map(str, names))
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def about_graphs(graphs: ns.Dataset) -> pd.DataFrame:
    """A dataset's table, with the names as a column and each graph's components."""
    table = graphs.table
    if "components" not in table:
        table["components"] = [int(each.components.max(initial=-1)) + 1 for each in graphs.values()]
    if not any(graph.weighted for graph in graphs.values()):
        table = table.drop(columns="total_weight")
    table.insert(0, "graph" if "graph" not in table else "name of the graph", table.index)
    return table
