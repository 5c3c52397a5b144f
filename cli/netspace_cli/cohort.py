"""The options of every command that sets graphs against the columns of a table."""

from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option


@dataclass(frozen=True)
class Covariates:
    """What else to allow for, and how to read the columns."""

    adjust: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="Columns to allow for, such as sex,age or density."),
    ] = None
    subject: Annotated[
        str | None, Option(metavar="COLUMN", help="Which graphs are of one subject.")
    ] = None
    categorical: Annotated[
        list[str] | None, Option(metavar="COLUMNS", help="Take these numbers as categories.")
    ] = None
    numeric: Annotated[
        list[str] | None,
        Option(metavar="COLUMNS", help="Take these as amounts, though they look like codes."),
    ] = None

    @property
    def keywords(self) -> dict[str, Any]:
        return {
            "adjust": self.adjust or (),
            "subject": self.subject,
            "categorical": self.categorical or (),
            "numeric": self.numeric or (),
        }
