"""The entry point: what surrounds every command, and how errors become a line and a status."""

import gc
import logging
import pkgutil
import sys
import traceback
from importlib import import_module
from typing import Annotated, Any

import typer

import netspace as ns
from netspace_cli import commands, options
from netspace_cli.flags import use_flags_of
from netspace_cli.help import HelpfulCommand, HelpfulGroup
from netspace_cli.interrupts import INTERRUPTED, watch_for_ctrl_c
from netspace_cli.printing import data_only, debug_notice, notice, reserve_standard_output

log = logging.getLogger("netspace")


class Command(HelpfulCommand):
    """What every command gets: guarded files, a clean standard output and advice as flags."""

    def invoke(self, context: Any) -> Any:
        use_flags_of(self.params)
        outputs, inputs, stores = options.files_named(self.params, context.params)
        try:
            with (
                ns.guard_outputs(outputs, inputs, stores, streams=(sys.stdout, sys.stderr)),
                data_only(),
            ):
                return super().invoke(context)
        except KeyboardInterrupt:
            _say_interrupted(context.params)
            raise


def _say_interrupted(given: dict[str, Any]) -> None:
    log.debug("interrupted here:", exc_info=True)
    computes = "jobs" in given and not given.get("dry_run")
    if computes and given.get("db"):
        notice("interrupted: what was stored is kept, and the same command resumes")
    elif computes and "db" in given:
        notice("interrupted: nothing was kept; --db FILE keeps finished work")
    else:
        notice("interrupted")


app = typer.Typer(
    cls=HelpfulGroup, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)


@app.callback(invoke_without_command=True)
def _netspace(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Compare networks, and benchmark graph distances on random-graph ensembles.

    For example: netspace compare a.gml b.csv
    """
    if version:
        from importlib.metadata import version as version_of

        print(f"netspace {version_of('netspace')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def _add_commands() -> None:
    """A module in `commands` offers the function of its own name, or a group called `app`."""
    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "app"):
            for command in module.app.registered_commands:
                command.cls = Command
            app.add_typer(module.app, name=name, cls=HelpfulGroup)
        elif hasattr(module, name):
            app.command(name, cls=Command)(getattr(module, name))


_add_commands()


class _Notices(logging.Handler):
    """Says each thing once, though several steps of a command may log it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno <= logging.DEBUG:
            debug_notice(self.format(record))
        elif (message := record.getMessage()) not in self._said:
            self._said.add(message)
            notice(message)


def run(arguments: list[str] | None = None) -> int:
    """Run a command line. The status is 0, 1 for failures, 2 for bad input or 130 for Ctrl-C."""
    arguments, debug = _without_debug(sys.argv[1:] if arguments is None else arguments)
    handler = _Notices()
    log.setLevel(logging.DEBUG if debug else logging.INFO)
    log.addHandler(handler)
    try:
        return app(arguments, prog_name="netspace", standalone_mode=False, obj=arguments) or 0
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except (typer.TyperException, ns.NetspaceError, OSError) as error:
        if debug:
            debug_notice(traceback.format_exc())
        message = getattr(error, "format_message", error.__str__)()
        notice(f"error: {' '.join(message.split())}")
        bad_input = typer.TyperException, ns.InputError, ns.Undefined, ns.TooLarge
        return 2 if isinstance(error, bad_input) else 1
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.INFO)


def _without_debug(arguments: list[str]) -> tuple[list[str], bool]:
    """`--debug` is taken out before parsing, so that it may stand before or after any command."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    others = [word for word in arguments[:end] if word != "--debug"]
    return [*others, *arguments[end:]], len(others) < end


def main() -> None:
    logging.getLogger("distributed.client").disabled = True  # it logs tracebacks of what it raises
    gc.set_threshold(10_000)  # by default, imports set off full collections that find nothing
    watch_for_ctrl_c()
    with reserve_standard_output():
        status = run()
    gc.freeze()  # and so does the exit
    sys.exit(status)
