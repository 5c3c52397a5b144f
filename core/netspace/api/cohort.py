"""From a table about graphs to a design: what each column is, and which graphs have them all."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from netspace.api.inputs import Graphs, load_dataset, note_input
from netspace.api.observations import (
    SUBJECT_HEADING,
    note_repeats,
    refuse_copies,
    repeated_subjects,
    require_one_kind,
)
from netspace.api.subjects import words_of
from netspace.common.arrays import Floats, Ints
from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import some_of, spell
from netspace.graph.dataset import Dataset
from netspace.io.cells import mostly
from netspace.io.contact_times import DATE
from netspace.plugins.options import Option, Range
from netspace.stats.design import Design, Term

TableLike: TypeAlias = "pd.DataFrame | str | os.PathLike[str] | None"
ColumnNames = str | Iterable[str]

PERMUTATIONS = Option("permutations", int, allowed=Range(1, 1_000_000))

_NO_SUBJECT = "none"
_NO_VALUE = {"", "n/a", "N/A", "NA", "#N/A", "NaN", "nan"}
_CODE_WORDS = {
    "batch", "cage", "category", "center", "centre", "class", "code", "cohort", "family", "group",
    "hospital", "id", "label", "litter", "scanner", "school", "site", "type",
}  # fmt: skip
_AMOUNT_WORDS = {
    "age", "bmi", "count", "day", "days", "dose", "duration", "edu", "education", "height", "hour",
    "hours", "income", "length", "minutes", "month", "months", "rating", "scale", "score",
    "seconds", "severity", "size", "sum", "total", "week", "weeks", "weight", "year", "years",
    # Scales whose scores are headed by the scale's name alone
    "adas", "ados", "bai", "bdi", "edss", "fiq", "fsiq", "hama", "hamd", "hdrs", "iq", "madrs",
    "mmse", "moca", "nihss", "panss", "phq", "piq", "stai", "updrs", "viq", "ymrs",
}  # fmt: skip
_FEW_VALUES = 8
_GRAPHS_A_CATEGORY = 4
"""With so many, a covariate's categories use up no more than a quarter of the data."""
_MOST_NAMED = 30

log = logging.getLogger("netspace")


def load_cohort(
    graphs: Graphs,
    table: TableLike,
    by: str,
    adjust: ColumnNames,
    subject: str | None,
    categorical: ColumnNames,
    numeric: ColumnNames,
    reading: Mapping[str, Any] | None,
) -> tuple[Dataset, Design]:
    """The graphs that have every column, and their design. Call it inside `running`."""
    dataset = load_dataset(graphs, table, **(reading or {}))
    note_input(dataset)
    facts = dataset.table
    tested = _names(by, facts) if isinstance(by, str) else []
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
    require_one_kind(dataset)
    if subject is None:
        _refuse_repeats(facts[complete], names)
        refuse_copies(dataset, f'keep one of each, or give `subject="{_NO_SUBJECT}"` to count all')
    terms = tuple(
        _term(cells[name], name in categories, name in numbers, name in tested) for name in names
    )
    design = Design(terms, _subjects(cells[ids]) if ids else None)
    design.require_estimable()
    _report(dataset, design)
    return dataset, design


def _names(given: ColumnNames, facts: pd.DataFrame) -> list[str]:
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


def _refuse_repeats(facts: pd.DataFrame, tested: list[str]) -> None:
    """A subject's graphs, taken as independent, make any difference between subjects look real."""
    if found := repeated_subjects(facts.drop(columns=tested)):
        name, count = found
        evidence, column = (f"the column {name!r}", name) if name else ("their names", "COLUMN")
        raise InputError(
            f"by {evidence}, these {len(facts):,} graphs are of {count:,} subjects: give "
            f'`subject="{column}"`, or `subject="{_NO_SUBJECT}"` if the graphs are independent'
        )


def _subjects(ids: pd.DataFrame) -> Ints | None:
    """A number for each graph's subject, or None if no subject has two graphs."""
    subjects = (
        ids.map(spell).groupby(list(ids.columns), sort=False).ngroup().to_numpy().astype(np.int64)
    )
    return subjects if len(set(subjects)) < len(subjects) else None


def _term(cells: pd.Series[Any], categorical: bool, numeric: bool, tested: bool) -> Term:
    name = str(cells.name)
    if categorical:
        return _factor(cells)
    if (dates := _dates(cells, numeric)) is not None:
        log.info(f"{name} is counted in days from {dates.min():%Y-%m-%d}")
        return Term(name, ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy())
    values = pd.to_numeric(cells.astype(object), errors="coerce").to_numpy(float)
    if np.isnan(values).any():
        _refuse_slips(cells, np.isnan(values), numeric)
        return _factor(cells)
    infinite = list(cells.index[np.isinf(values)])
    require(not infinite, f"the column {name!r} is infinite for {some_of(infinite)}")
    are_codes = not numeric and _are_codes(name, values, tested)
    return _factor(cells) if are_codes else Term(name, values)


def _dates(cells: pd.Series[Any], numeric: bool) -> pd.Series[Any] | None:
    """The cells as dates, if they are. A few dates in text may just name the sessions."""
    if pd.api.types.infer_dtype(cells) in ("datetime64", "datetime", "date"):
        return pd.to_datetime(cells, utc=True)
    texts = cells.map(str)
    if not mostly(DATE.match, list(texts)) or (not numeric and texts.nunique() <= _FEW_VALUES):
        return None
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    require(
        dates.notna().all(),
        f"the column {cells.name!r} has {some_of(list(map(repr, texts[dates.isna()])), 3)}: write "
        f'its dates as 2024-01-31, or give `categorical="{cells.name}"`',
    )
    return dates


def _are_codes(name: str, values: Floats, tested: bool) -> bool:
    """Whether numbers stand for categories, to judge by themselves and by their heading."""
    distinct, words = np.unique(values), words_of(name) or ("",)
    if len(distinct) <= 2:
        return True
    if (distinct != distinct.round()).any():
        return False
    named_as_codes = words[-1] in _CODE_WORDS or bool(SUBJECT_HEADING.fullmatch(name))
    named_as_amounts = _AMOUNT_WORDS.intersection(words + words_of(name.casefold()))  # as MoCA
    if not named_as_codes and (named_as_amounts or 2 * len(distinct) > len(values)):
        return False
    shown = f"{name} has only the whole numbers {some_of(list(map(spell, distinct.tolist())))}"
    # Categories are valid for amounts too, but many of them would hide a trend.
    cost_little = not tested and _GRAPHS_A_CATEGORY * len(distinct) <= len(values)
    require(
        named_as_codes or cost_little or len(distinct) <= _FEW_VALUES,
        f'{shown}, which could be codes or amounts: give `categorical="{name}"` or '
        f'`numeric="{name}"`',
    )
    log.warning(f'{shown}, taken as categories: `numeric="{name}"` fits a trend instead')
    return True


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
    note_repeats(dataset.values())


def _kind(term: Term) -> str:
    if not term.levels:
        return f"from {term.values.min():.4g} to {term.values.max():.4g}"
    sizes = zip(term.levels, np.bincount(term.values), strict=True)
    return f"({some_of([f'{level}: {size:,}' for level, size in sizes])})"


def about(design: Design) -> dict[Any, Any]:
    """What a result's `attrs` say of its design."""
    by, *others = design.terms
    return {"by": by.name, "adjust": [term.name for term in others], "graphs": len(design)}
