"""The scorecard as one HTML page, which needs no script and no other file."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby

from netspace.plots.sweeps import fixed_settings
from netspace.studies.properties import Cell
from netspace.studies.rules import in_words, windows
from netspace.studies.sketch import sketch

_STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; margin: 2em auto;
  max-width: 84em; padding: 0 1em }
a { color: inherit }
.scroll { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px }
th, td { border: 1px solid #fff; padding: .35em .45em; text-align: center }
tbody th { text-align: left; font-weight: normal; white-space: nowrap; position: sticky; left: 0;
  background: #fff }
td a { display: block; text-decoration: none }
td a:hover, td a:focus { text-decoration: underline }
.yes { background: #0072b2; color: #fff }
.weak { background: #bfe0f3 }
.no { background: #f0f0f0 }
.not-enough-data { background: #fff3d6 }
.cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(15em, 1fr)); gap: 1em }
figure { margin: 0; padding: .6em; border: 1px solid #ddd; border-radius: 4px; font-size: 13px;
  scroll-margin: 4em }
figure:target { outline: 3px solid #d55e00 }
figure span { padding: 0 .4em; border-radius: 3px }
small { display: block; color: #555 }
h2, small { overflow-wrap: anywhere }
svg { width: 100%; font-size: 10px }
"""


def render_page(cells: Sequence[Cell], seconds: Mapping[str, float], timed_on: str) -> str:
    """`cells` come by distance, each with the same properties in the same order."""
    columns = [list(its) for _, its in groupby(enumerate(cells), lambda it: it[1].distance)]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>netspace scorecard</title>
<style>{_STYLE}</style>
<h1 id="top">netspace scorecard</h1>
<p>Which properties of random-graph ensembles show in the mean distance between their samples.
Choose a cell to see its curve: the mean is solid, within its standard error, the standard
deviation is dashed, and the stretch that the rule is about is shaded.
The cost is for one pair of <code>{escape(timed_on)}</code>.</p>
<div class="scroll">{_overview(columns, seconds)}</div>
{"".join(_section(column, seconds) for column in columns)}
</html>
"""


Column = list[tuple[int, Cell]]
"""One distance's cells, each with its number on the page."""


def _overview(columns: Sequence[Column], seconds: Mapping[str, float]) -> str:
    head = "".join(f'<th scope="col">{escape(label)}</th>' for label in seconds)
    rows = [
        f'<tr><th scope="row">{_heading(row[0][1])}</th>{"".join(_link(*it) for it in row)}</tr>\n'
        for row in zip(*columns, strict=True)
    ]
    costs = "".join(f"<td>{milliseconds(it)}</td>" for it in seconds.values())
    rows.append(f'<tr><th scope="row">Milliseconds a pair</th>{costs}</tr>')
    return f"<table><thead><tr><td></td>{head}</tr></thead>\n<tbody>{''.join(rows)}</tbody></table>"


def _link(number: int, cell: Cell) -> str:
    link = f'<a href="#cell-{number}" title="{escape(cell.finding.evidence)}">'
    return f'<td class="{_colour(cell)}">{link}{_verdict(cell)}</a></td>'


def _section(column: Column, seconds: Mapping[str, float]) -> str:
    label = column[0][1].distance
    cards = "".join(_card(*it) for it in column)
    return f"""<h2>{escape(label)}</h2>
<p>Milliseconds a pair: {milliseconds(seconds[label])}. <a href="#top">Back to the table</a></p>
<div class="cards">{cards}</div>
"""


def _card(number: int, cell: Cell) -> str:
    drawing = sketch(cell.curve, windows(cell.asked.settings), log=cell.asked.log)
    pairs = cell.summary["pairs"].max()
    sweep = f"{cell.distance} on {fixed_settings(cell.summary)}; up to {pairs:,} pairs a point"
    return f"""<figure id="cell-{number}"><b>{_heading(cell)}</b>{drawing}
<figcaption><span class="{_colour(cell)}">{_verdict(cell)}</span> {escape(cell.finding.evidence)}
<small>{escape(sweep)}</small></figcaption></figure>
"""


def _heading(cell: Cell) -> str:
    return f"<code>{escape(cell.asked.ensemble)}</code> {escape(cell.asked.name)}"


def _verdict(cell: Cell) -> str:
    return in_words(cell.finding.verdict, cell.finding.trend)


def _colour(cell: Cell) -> str:
    return cell.finding.verdict.replace(" ", "-")


def milliseconds(seconds: float) -> str:
    return "no value" if math.isnan(seconds) else f"{float(f'{1000 * seconds:.2g}'):,g}"
