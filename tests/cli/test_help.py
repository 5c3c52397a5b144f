import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import netspace_cli.commands
from netspace_cli.help import examples
from netspace_cli.main import app


def commands_under(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_under(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands_under(get_command(app)))


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_examples_that_parse_and_no_python_types(cli, name):
    command, text = COMMANDS[name], cli(f"{name} --help").out
    assert examples(command)
    for example in examples(command):
        assert f"\n  {example}\n" in text
        assert example.startswith(f"netspace {name}")
        command.make_context(name, shlex.split(example.removeprefix(f"netspace {name}")))
    assert not re.search(r"<\w|list\[|\bNone\b|\{\w+\}", text)
    options = [option for option in command.params if option.param_type_name == "option"]
    assert all(flag in text for option in options for flag in option.opts)


def test_commands_and_options_are_grouped(cli):
    overview = cli("--help").out
    assert "\nCommands:" not in overview, "give each command a heading in help.py"
    assert all(f"\n  {name.split()[0]} " in overview for name in COMMANDS)
    sections = dict(
        re.findall(r"(?ms)^([A-Z][a-z ]+):\n(.*?)(?:\n\n|\Z)", cli("matrix --help").out)
    )
    for heading, flag in [
        ("Options", "--clusters COUNT"),
        ("Output", "--coordinates FILE"),
        ("Reading files", "--density NUMBER"),
        ("Running", "--jobs N"),
    ]:
        assert flag in sections[heading]


def test_no_command_prints_its_data_where_plugins_print():
    """`print` leads to standard error while a command runs: data goes through `print_text`."""
    for module in Path(netspace_cli.commands.__file__).parent.glob("*.py"):
        assert not re.search(r"\bprint\((?!.*sys\.stderr)|sys\.stdout", module.read_text()), module
