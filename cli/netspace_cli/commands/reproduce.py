"""`netspace reproduce`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import netspace as ns
from netspace_cli import options
from netspace_cli.commands.sweep import say_cost
from netspace_cli.printing import notice, print_text

if TYPE_CHECKING:
    import pandas as pd

Full = Annotated[bool, Option("--full", help="Run at the paper's scale, which takes days.")]
Pairs = Annotated[int | None, Option(help="Pairs at each point, in place of the study's.")]
DryRun = Annotated[bool, Option("--dry-run", help="Only say what the missing results would cost.")]


@options.with_groups
def reproduce(
    studies: Annotated[
        list[str] | None,
        Argument(metavar="[STUDY]...", help="A figure's number or a TOML file. Default: 1 to 6."),
    ] = None,
    *,
    full: Full = False,
    folder: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where figures and tables go.")
    ] = Path("figures"),
    image: Annotated[Literal["png", "svg", "pdf"], Option(help="The figures' format.")] = "png",
    distance: options.Distances = None,
    pairs: Pairs = None,
    seed: Annotated[int | None, Option(help="The seed, in place of the study's.")] = None,
    db: options.Db = "",
    dry_run: DryRun = False,
    show: Annotated[bool, Option("--show", help="Only print the study's TOML.")] = False,
    copy: Annotated[
        Path | None, Option(metavar="FILE", help="Only copy the study to a new file, for editing.")
    ] = None,
    running: options.Running,
) -> int:
    """Draw the paper's six figures, or a study of your own, each with its CSV.

    The default is a quick preset. For example: netspace reproduce 3
    netspace reproduce 3 --copy mine.toml
    """
    if show or copy:
        _show_or_copy(studies or [], show, copy)
        return 0

    chosen = [
        ns.Study.read(
            study,
            full=full,
            distances=distance,
            pairs=pairs,
            seed=seed,
            max_nodes=running.max_nodes,
        )
        for study in dict.fromkeys(studies or map(str, ns.Study.figures()))
    ]
    if not dry_run:
        _prepare(folder, [study.name for study in chosen], image)
    import pandas as pd

    failed = False
    with running.runner(db):
        say_cost(pd.concat(study.estimate() for study in chosen))
        if dry_run:
            return 0
        for study in chosen:
            table = study.run()
            ns.save_table(table, folder / f"{study.name}.csv")
            study.plot(table, folder / f"{study.name}.{image}")
            notice(f"wrote {folder / study.name}.{image} and .csv")
            _say_left_out(study.name, table)
            failed |= bool(table["failed"].any())
    return int(failed)


def _say_left_out(name: str, table: "pd.DataFrame") -> None:
    """A curve does not show that it rests on only some of the pairs."""
    counts = table.groupby("distance", sort=False)[["undefined", "too_large"]].sum().sum(axis=1)
    if counts.any():
        each = ", ".join(f"{count:,} for {label}" for label, count in counts.items() if count)
        notice(f"{name} leaves out the pairs that have no value: {each}")


def _show_or_copy(studies: list[str], show: bool, copy: Path | None) -> None:
    ns.require(len(studies) == 1, "--show and --copy take one study, as in: reproduce 3 --show")
    source = ns.Study.source(studies[0])
    if show:
        print_text(source.text, end="")
    if copy:
        source.copy_to(copy)
        notice(f"wrote {copy}: edit it, then run `netspace reproduce {copy}`")


def _prepare(folder: Path, names: list[str], image: str) -> None:
    """Make the folder, and be sure that each study can write its files and harm no others."""
    for name in names:
        ns.require(names.count(name) == 1, f"two studies would both write {name}.csv: rename one")
    ns.require(folder.is_dir() or not folder.exists(), f"{folder} is not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        ns.check_output(folder / f"{name}.{image}")
        table = folder / f"{name}.csv"
        ns.check_output(table)
        replaceable = not table.exists() or table.read_bytes().startswith(b"ensemble,")
        ns.require(
            replaceable, f"{table} is not a study's table, and would be lost: choose another -o"
        )
