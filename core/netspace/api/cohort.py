"""From a table about graphs to a design: what each column is, and which graphs have them all."""

from __future__ import annotations

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netspace.api.inputs import Graphs, load_dataset, note_input
from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import some_of, spell
from netspace.graph.dataset import Dataset
from netspace.plugins.options import Option, Range
from netspace.stats.design import Design, Term

TableLike: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | None"
Columns = str | Iterable[str]

PERMUTATIONS = Option("permutations", int, allowed=Range(1, 1_000_000))

_NO_SUBJECT = "none"
SUBJECT_HEADING = re.compile(
    r"(?i)(participant|subj(ect)?|sub|animal|mouse|rat|patient|person|individual|donor)[\W_]*(id)?"
    r"|id"
)
_UP_TO_SUBJECT = re.compile(r"(?i)(.*[\W_])?(sub-[a-z0-9]+|sub(j|ject)?[-_]?\d+)")
"""A name as far as its subject, as in `site1/sub-01` of `site1/sub-01_ses-2`."""
_NO_VALUE = {"", "n/a", "N/A", "NA", "#N/A", "NaN", "nan"}
_MOST_CODES = 30
_FEW_VALUES = 8
_MOST_NAMED = 30

log = logging.getLogger("netspace")


def load_cohort(
    graphs: Graphs,
    table: TableLike,
    *,
    by: str,
    adjust: Columns,
    subject: str | None,
    categorical: Columns,
    numeric: Columns,
    reading: Mapping[str, Any] | None,
) -> tuple[Dataset, Design]:
    """The graphs that have every column, and their design. Call it inside `running`."""
    dataset = load_dataset(graphs, table, **(reading or {}))
    note_input(dataset)
    facts = dataset.table
    require(isinstance(by, str), "`by=` takes the name of one column: give others to `adjust=`")
    tested = _names(by, facts)
    require(len(tested) == 1, "`by=` takes the name of one column: give others to `adjust=`")
    names = [*tested, *_names(adjust, facts)]
    independent = subject is None or (subject == _NO_SUBJECT and subject not in facts)
    ids = [] if independent or subject is None else _names(subject, facts)
    repeated = [name for name, count in Counter(names + ids).items() if count > 1]
    require(not repeated, f"the column {some_of(list(map(repr, repeated)))} is given twice")

    categories, numbers = set(_names(categorical, facts)), set(_names(numeric, facts))
    require(not categories & numbers, "a column cannot be both `categorical=` and `numeric=`")
    if isinstance(table, pd.DataFrame):
        categories |= set(map(str, table.select_dtypes("category").columns)) - numbers
    numbers |= set(facts.columns) - set(dataset.annotations) - categories  # such as `nodes`

    cells = facts[names + ids].astype(object).map(_tidied)
    complete = _complete_rows(cells)
    dataset, cells = dataset[complete.tolist()], cells[complete]
    if subject is None:
        _refuse_repeats(facts[complete], names)
    terms = tuple(_term(cells[name], name in categories, name in numbers) for name in names)
    design = Design(terms, _subjects(cells[ids]) if ids else None)
    design.require_estimable()
    _report(dataset, design)
    return dataset, design


def _names(given: Columns, facts: pd.DataFrame) -> list[str]:
    """Columns as a list, or as a text with commas."""
    names = []
    for item in [given] if isinstance(given, str) else given or ():
        names += [item] if item in facts else [name.strip() for name in str(item).split(",")]
    for name in filter(None, names):
        if name not in facts:
            raise unknown("column", name, facts.columns)
    return list(filter(None, names))


def _tidied(cell: Any) -> Any:
    if isinstance(cell, str):
        return None if cell.strip() in _NO_VALUE else cell.strip()
    return cell


def _complete_rows(cells: pd.DataFrame) -> pd.Series[bool]:
    gaps = cells.isna()
    complete, lacking = ~gaps.any(axis=1), some_of(list(map(repr, cells.columns[gaps.any()])))
    require(complete.any(), f"every graph lacks a value in {lacking}")
    if not complete.all():
        log.warning(
            f"{(~complete).sum():,} of {len(cells):,} graphs are left out, for lack of a value in "
            f"{lacking}: {some_of(list(cells.index[~complete]), _MOST_NAMED)}"
        )
    return complete


def repeated_subjects(facts: pd.DataFrame) -> tuple[str | None, int] | None:
    """If graphs share subjects: the column that shows it, or None for the names, and how many."""
    for name in filter(SUBJECT_HEADING.fullmatch, map(str, facts.columns)):
        ids = facts[name].dropna()
        if 2 < ids.nunique() < len(ids):
            return name, ids.nunique()
    in_names = [found[0] for name in facts.index if (found := _UP_TO_SUBJECT.match(str(name)))]
    return (None, len(set(in_names))) if 2 < len(set(in_names)) < len(in_names) else None


def _refuse_repeats(facts: pd.DataFrame, tested: list[str]) -> None:
    """A subject's graphs, taken as independent, make any difference between subjects look real."""
    if found := repeated_subjects(facts.drop(columns=tested)):
        name, count = found
        evidence, column = (f"the column {name!r}", name) if name else ("their names", "COLUMN")
        raise InputError(
            f"by {evidence}, these {len(facts):,} graphs are of {count:,} subjects: give "
            f'`subject="{column}"`, or `subject="{_NO_SUBJECT}"` if the graphs are independent'
        )


def _subjects(ids: pd.DataFrame) -> Any:
    """A number for each graph's subject, or None if no subject has two graphs."""
    subjects = ids.map(spell).groupby(list(ids.columns), sort=False).ngroup().to_numpy()
    return subjects if len(set(subjects)) < len(subjects) else None


def _term(cells: pd.Series[Any], categorical: bool, numeric: bool) -> Term:
    name = str(cells.name)
    if categorical:
        return _factor(cells)
    if pd.api.types.infer_dtype(cells) in ("datetime64", "datetime", "date"):
        dates = pd.to_datetime(cells, utc=True)
        return Term(name, ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy())
    values = pd.to_numeric(cells.astype(object), errors="coerce").to_numpy(float)
    if np.isnan(values).any():
        _refuse_slips(cells, np.isnan(values), numeric)
        return _factor(cells)
    infinite = list(cells.index[np.isinf(values)])
    require(not infinite, f"the column {name!r} is infinite for {some_of(infinite)}")
    distinct = np.unique(values)
    if numeric or len(distinct) > _MOST_CODES:
        return Term(name, values)
    if len(distinct) <= 2:
        return _factor(cells)
    if (distinct == distinct.round()).all() and 2 * len(distinct) <= len(values):
        shown = f"{name} has only the values {some_of(list(map(spell, distinct.tolist())))}"
        # Categories are also a valid test of a trend, while a trend is no test of categories.
        if distinct[0] in (0, 1) and distinct[-1] <= 2 * len(distinct):
            log.warning(f'{shown}, taken as categories: `numeric="{name}"` fits a trend instead')
            return _factor(cells)
        if len(distinct) <= _FEW_VALUES:
            log.warning(
                f'{shown}, taken as amounts: if they are codes, give `categorical="{name}"`'
            )
    return Term(name, values)


def _refuse_slips(cells: pd.Series[Any], is_text: Any, numeric: bool) -> None:
    """One mistyped cell would turn a measurement into categories, or add a category."""
    texts, name = list(cells[is_text].map(str).unique()), cells.name
    remedy = f'mend the table, or give `categorical="{name}"` to take every value as a category'
    require(
        not numeric and len(texts) >= cells[~is_text].nunique(),
        f"the column {name!r} should hold numbers, but has {some_of(list(map(repr, texts)))}: "
        + remedy,
    )
    spellings = Counter(text.casefold() for text in texts)
    alike = [repr(text) for text in texts if spellings[text.casefold()] > 1]
    require(not alike, f"the column {name!r} has {some_of(alike)}, alike but for case: {remedy}")


def _factor(cells: pd.Series[Any]) -> Term:
    """Levels go in order, so that the sign of an effect does not depend on that of the rows."""
    if any(isinstance(cell, str) for cell in cells):
        cells = cells.map(spell)
    codes, levels = pd.factorize(cells, sort=True)
    return Term(str(cells.name), codes, tuple(map(spell, levels.tolist())))


def _report(dataset: Dataset, design: Design) -> None:
    """Say how the table was understood, and what would make the answer mislead."""
    described = "; ".join(f"{term.name} {_kind(term)}" for term in design.terms)
    log.info(f"{len(design):,} graphs: {described}")
    if design.subjects is not None:
        subjects, by = len(set(design.subjects)), design.terms[0]
        log.info(f"{subjects:,} subjects: {by.name} is tested {design.stratum(by)}")
        if 0 < 2 * (varying := design.varying_subjects(by)) < subjects:
            log.warning(
                f"{by.name} varies within only {varying:,} of {subjects:,} subjects, and the test "
                "rests on those alone: check the table if it should vary in none"
            )
    if repeats := len(dataset) - len(set(dataset.values())):
        log.warning(
            f"{repeats:,} of the {len(dataset):,} graphs repeat another exactly: "
            "the test takes each as a separate observation"
        )


def _kind(term: Term) -> str:
    if not term.levels:
        return f"from {term.values.min():.4g} to {term.values.max():.4g}"
    sizes = zip(term.levels, np.bincount(term.values), strict=True)
    return f"({some_of([f'{level}: {size:,}' for level, size in sizes])})"


def about(design: Design) -> dict[Any, Any]:
    """What a result's `attrs` say of its design."""
    by, *others = design.terms
    return {"by": by.name, "adjust": [term.name for term in others], "graphs": len(design)}
