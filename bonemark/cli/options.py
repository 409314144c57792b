"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="A bundle. Default: BONEMARK_MODEL, else the installed model, else the starter.",
    ),
]
Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A folder with one folder for each class, a CSV of path,label[,specimen], "
        "`reference` (the papers' public set) or `simulated`.",
    ),
]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="Fixes everything that is random.")]
SkipUnreadable = Annotated[
    bool, typer.Option("--skip-unreadable", help="Name unreadable files and go on without them.")
]
Force = Annotated[bool, typer.Option("--force", help="Replace what an earlier run left in --out.")]
