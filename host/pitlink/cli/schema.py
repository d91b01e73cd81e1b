"""`pitlink schema`."""

import json

import typer

from pitlink.sims import dialects


def schema() -> None:
    """Print the JSON Schema of board files, with which editors complete and check them."""
    from pitlink.config.schema import board_schema

    typer.echo(json.dumps(board_schema(dialects()), indent=1))
