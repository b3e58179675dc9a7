"""Options that several commands share."""

from __future__ import annotations

from typing import Annotated

import typer

Store = Annotated[
    str | None,
    typer.Option(
        metavar="DIR", help="Folder of releases and cached work. Default: $VQAFORGE_STORE, else your data folder."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")]
ReleaseName = Annotated[str, typer.Argument(metavar="RELEASE", help="A release's folder, NAME or NAME@VERSION.")]
RecipeName = Annotated[str, typer.Option(metavar="NAME|FILE", help="default, paper, or a TOML file.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one setting.")]
