"""`bonemark models`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from bonemark.errors import BundleError
from bonemark.model import installed
from bonemark.model.bundle import PACKED_SUFFIX, Bundle
from bonemark.photograph.files import safe_name
from bonemark.progress import say, show
from bonemark.reports import cards
from bonemark.staging import write_whole

app = typer.Typer(no_args_is_help=True, help="List, show, add, use, remove and pack models.")

_HELP = "An installed model's version or name, `starter`, a bundle's folder or a packed file."
Named = Annotated[str, typer.Argument(metavar="MODEL", help=_HELP)]
NamedOrDefault = Annotated[str | None, typer.Argument(metavar="[MODEL]", help=_HELP)]


@app.command("list")
def list_models() -> None:
    """List the installed models. A star marks the default."""
    show(cards.listing([installed.STARTER, *installed.folders()], installed.default()))
    _mention_variable()


@app.command("show")
def show_model(model: NamedOrDefault = None) -> None:
    """Describe a model: its classes, data, scores and limits."""
    show(cards.description(installed.load_model(model).card))


@app.command()
def add(
    model: Annotated[
        Path, typer.Argument(metavar="PATH", help="A bundle's folder or a packed file.")
    ],
) -> None:
    """Install a model. The default stays as it is."""
    bundle = Bundle.load(model)
    name, version = bundle.card.name, bundle.card.version
    if installed.find_installed(version):
        show(f"That network is already installed, as {version}.")
        return
    installed.add(bundle)
    show(f"Installed {name} {version}. To make it the default: bonemark models use {version}")


@app.command()
def use(model: Named) -> None:
    """Make a model the default, installing it first if need be."""
    bundle = installed.load_model(model)
    folder = None if Path(model).exists() else installed.find_installed(model)
    installed.use(folder or installed.add(bundle))
    show(f"The default model is {bundle.card.name} {bundle.card.version}.")
    _mention_variable()


@app.command()
def remove(model: Annotated[str, typer.Argument(help="An installed version or name.")]) -> None:
    """Delete an installed model."""
    folder = installed.find_installed(model)
    if folder is None:
        raise BundleError(f"No model {model} is installed. See `bonemark models list`.")
    installed.remove(folder)
    show(f"Removed {folder.name}.")


@app.command()
def pack(
    model: NamedOrDefault = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "--out",
            metavar="FILE",
            dir_okay=False,
            help=f"Default: NAME-VERSION{PACKED_SUFFIX}",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace that file.")] = False,
) -> None:
    """Write a model as one file, to send to a colleague."""
    bundle = installed.load_model(model)
    output = output or Path(f"{safe_name(bundle.card.name)}-{bundle.card.version}{PACKED_SUFFIX}")
    if output.exists() and not force:
        raise BundleError(f"{output} exists. Choose another --output, or replace it with --force.")
    write_whole(output, bundle.packed())
    show(f"Packed {bundle.card.name} {bundle.card.version} in {output}")
    if model is None and installed.default() == installed.STARTER:
        say("That is the starter, which every Bonemark has. To pack your own model, name it.")
    if count := cards.photographs_held(bundle):
        say(f"It holds 64×64 copies of {count} training photographs, with their file names.")


def _mention_variable() -> None:
    if chosen := os.environ.get("BONEMARK_MODEL"):
        say(f"BONEMARK_MODEL is set, so {chosen} answers in place of the default.")
