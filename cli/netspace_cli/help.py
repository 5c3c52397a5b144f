"""`--help`: commands and options under headings, in plain words, with examples.

A command's docstring ends with "For example:" and one command line on each line.
"""

import inspect
import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

from netspace_cli.options import OUTPUT, is_output

_COMMAND_HEADINGS = {
    "Your own networks": "compare matrix between regress explain choose temporal fit report",
    "Random-graph ensembles": "sweep scorecard reproduce",
    "Stored work": "results plot graphs datasets db",
    "Distances, ensembles and readers": "plugins",
}

_OWN, _READING, _RUNNING = "Options", "Reading files", "Running"
_HEADING_OF_GROUP = {"Reading": _READING, "ContactReading": _READING, "Running": _RUNNING}
_HEADING_OF_OPTION = {
    "format": OUTPUT,
    "raw": OUTPUT,
    "image": OUTPUT,
    "db": _RUNNING,
    "dry_run": _RUNNING,
}
_PLACEHOLDERS = {"str": "TEXT", "int": "N", "float": "NUMBER", "path": "PATH", "file": "FILE"}
_EVERYWHERE = [
    ("--debug", "Show the whole traceback of any error, a plugin's too."),
    ("--help", "Show this message."),
]

Row = tuple[str, str]


class HelpfulCommand(TyperCommand):
    """A command whose options are grouped by purpose."""

    def format_help(self, context: Any, formatter: Any) -> None:
        arguments = [each for each in self.params if each.param_type_name == "argument"]
        usage = " ".join([*map(_usage, arguments), "[OPTIONS]"])
        _write_opening(self, usage, context, formatter)
        sections: dict[str, list[Row]] = {
            heading: [] for heading in ("Arguments", _OWN, OUTPUT, _READING, _RUNNING)
        }
        for parameter in self.params:
            if parameter in arguments:
                text = getattr(parameter, "help", None) or ""
                sections["Arguments"].append((_usage(parameter), text))
            elif row := _option_row(parameter, context):
                sections[self._heading(parameter)].append(row)
        sections[_RUNNING] += _EVERYWHERE
        _write_sections(sections, formatter)

    def _heading(self, option: Any) -> str:
        if is_output(option):
            return OUTPUT
        group = getattr(self.callback, "group_of", {}).get(option.name, "")
        return _HEADING_OF_OPTION.get(option.name) or _HEADING_OF_GROUP.get(group, _OWN)


class HelpfulGroup(TyperGroup):
    """The program or a group of commands, each with the whole of its first sentence."""

    def format_help(self, context: Any, formatter: Any) -> None:
        _write_opening(self, "COMMAND ...", context, formatter)
        summaries = {
            name: " ".join(description(command).partition("\n\n")[0].split())
            for name, command in self.commands.items()
            if not command.hidden
        }
        sections: dict[str, list[Row]] = {}
        if context.parent is None:
            for heading, names in _COMMAND_HEADINGS.items():
                present = [name for name in names.split() if name in summaries]
                sections[heading] = [(name, summaries.pop(name)) for name in present]
        sections["Commands"] = list(summaries.items())
        rows = (_option_row(option, context) for option in self.params)
        sections[_OWN] = [*filter(None, rows), *_EVERYWHERE]
        _write_sections(sections, formatter)


def description(command: Any) -> str:
    """A command's docstring, up to its examples."""
    return inspect.cleandoc(command.help or "").partition("For example:")[0].strip()


def examples(command: Any) -> list[str]:
    """The command lines in a docstring. A group without any borrows its first command's."""
    lines = (command.help or "").partition("For example:")[2].strip().splitlines()
    if not lines and isinstance(command, TyperGroup):
        return examples(next(iter(command.commands.values())))
    return [line.strip() for line in lines]


def _write_opening(command: Any, usage: str, context: Any, formatter: Any) -> None:
    formatter.write_usage(context.command_path, usage)
    formatter.write_paragraph()
    with formatter.indentation():
        formatter.write_text(description(command))
    if lines := examples(command):
        with formatter.section("Examples" if len(lines) > 1 else "Example"):
            for line in lines:  # unwrapped, so that it can be copied
                formatter.write(f"  {line}\n")


def _write_sections(sections: dict[str, list[Row]], formatter: Any) -> None:
    for heading, rows in sections.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=24)


def _usage(argument: Any) -> str:
    if argument.metavar:
        return str(argument.metavar)
    name = argument.name.upper() if argument.required else f"[{argument.name.upper()}]"
    return name if argument.nargs == 1 else f"{name}..."


def _option_row(option: Any, context: Any) -> Row | None:
    """Typer's own row, with a word in place of a Python type such as <int>."""

    def placeholder(match: re.Match[str]) -> str:
        kind = match[1].removeprefix("list[").rstrip("]").removesuffix(" range")
        return _PLACEHOLDERS.get(kind, kind)  # any other is the choices themselves

    record = option.get_help_record(context)
    if record is None:
        return None
    flags, text = record
    text = re.sub(r" +\[default: (.+)\]$", r" Default: \1.", text)
    return re.sub(r"<(.+)>", placeholder, flags), text.replace("  [required]", " Required.")
