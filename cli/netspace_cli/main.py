"""The entry point: the list of commands, and how errors become one line and an exit status."""

import gc
import io
import logging
import sys
from importlib import import_module
from typing import Annotated

import typer

import netspace as ns
from netspace_cli.printing import notice

_COMMANDS = "sweep results plot graphs compare matrix temporal between scorecard reproduce"
_GROUPS = "datasets plugins db"

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True)
def _netspace(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Compare networks, and benchmark graph distances on random-graph ensembles."""
    if version:
        from importlib.metadata import version as version_of

        print(f"netspace {version_of('netspace')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


for _name in _COMMANDS.split():
    app.command()(getattr(import_module(f"netspace_cli.commands.{_name}"), _name))
for _name in _GROUPS.split():
    app.add_typer(import_module(f"netspace_cli.commands.{_name}").app, name=_name)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())


def run(arguments: list[str] | None = None) -> int:
    """Run a command line. The status is 0, 1 for failures, 2 for bad input or 130 for Ctrl-C."""
    log, handler = logging.getLogger("netspace"), _Notices()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        status = app(arguments, prog_name="netspace", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except typer.TyperException as error:
        status = _refuse(getattr(error, "format_message", error.__str__)(), 2)
    except ns.NetspaceError as error:
        bad_input = isinstance(error, ns.InputError | ns.Undefined | ns.TooLarge)
        status = _refuse(str(error), 2 if bad_input else 1)
    except OSError as error:
        status = _refuse(str(error), 1)
    finally:
        log.removeHandler(handler)
    if status == 130:
        notice("interrupted: what was stored is kept, and the same command resumes")
    return status


def _refuse(message: str, status: int) -> int:
    notice(f"error: {' '.join(message.split())}")
    return status


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console's own encoding may lack a node's name
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.getLogger("distributed.client").disabled = True  # it logs tracebacks of what it raises
    gc.set_threshold(10_000)  # by default, imports set off full collections that find nothing
    status = run()
    gc.freeze()  # and so does the exit
    sys.exit(status)
