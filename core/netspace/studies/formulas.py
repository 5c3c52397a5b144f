"""Closed forms, such as `2 * p * (1 - p)`. They are read as arithmetic, and never run as code."""

import ast
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from netspace.common.errors import InputError, unknown

CLOSED_FORM = "closed_form"
"""The column of a study's table that holds their values."""

_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS = {"sqrt": np.sqrt, "exp": np.exp, "log": np.log}
_ALLOWED = f"numbers, parameters, + - * / **, brackets and {', '.join(_FUNCTIONS)}"


def formula_value(formula: str, parameters: Mapping[str, Any]) -> float:
    """A formula's value at a point, or NaN where it has none.

    >>> formula_value("2 * p * (1 - p)", {"p": 0.5})
    0.5
    """
    numbers = {name: value for name, value in parameters.items() if type(value) in (int, float)}
    try:
        with np.errstate(all="ignore"):
            value = float(_value(ast.parse(formula.strip(), mode="eval").body, numbers))
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
        raise InputError(f"{formula!r:.60} is not a formula: use {_ALLOWED}") from None
    return value if math.isfinite(value) else math.nan


def _value(node: ast.expr, numbers: Mapping[str, float]) -> Any:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.Name(name):
            if name not in numbers:
                raise unknown("parameter", name, numbers)
            return float(numbers[name])
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(operand, numbers))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(left, numbers), _value(right, numbers))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument, numbers))
    raise SyntaxError
