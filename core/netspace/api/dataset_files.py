"""A dataset as a folder of ordinary files."""

import os
import re
import shutil
from pathlib import Path

from netspace.api.inputs import save_graph
from netspace.common.errors import require
from netspace.common.output import save_table
from netspace.graph.dataset import Dataset

_UNSAFE = re.compile(r"[^\w .,()+=-]|^[. ]")
_LONGEST_NAME = 60
"""In letters, which may take four bytes each."""


def save_dataset(dataset: Dataset, folder: str | os.PathLike[str]) -> None:
    """Write each graph as GraphML into `FOLDER/graphs`, and the table as `FOLDER/table.csv`.

    Parameters
    ----------
    dataset : Dataset
        The table has each graph's name as `graph`, its file's as `file`, and the annotations.
    folder : str or path
        It must be new or empty, and appears only once it is whole.
    """
    import pandas as pd

    target = Path(folder).resolve()
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    require(is_free, f"{folder} exists, and is not an empty folder")
    files = _file_names(dataset)
    table = pd.DataFrame({"graph": list(dataset), "file": files})
    for column, cells in dataset.annotations.items():
        while column in table:
            column += "_"
        table[column] = pd.Series(cells, dtype=object)
    draft = target.with_name(f".{os.getpid()}.{target.name}")
    (draft / "graphs").mkdir(parents=True)
    try:
        for file, graph in zip(files, dataset.values(), strict=True):
            save_graph(graph, draft / "graphs" / file)
        save_table(table, draft / "table.csv")
        target.mkdir(exist_ok=True)
        for part in ("graphs", "table.csv"):
            (draft / part).rename(target / part)
    finally:
        shutil.rmtree(draft)


def _file_names(dataset: Dataset) -> list[str]:
    """Names that stay inside the folder, and apart on a file system that ignores case."""
    files: dict[str, str] = {}
    for position, name in enumerate(dataset, 1):
        stem = _UNSAFE.sub("_", str(name))[:_LONGEST_NAME] or "_"
        while stem.casefold() in files:
            stem += f"_{position}"
        files[stem.casefold()] = f"{stem}.graphml"
    return list(files.values())
