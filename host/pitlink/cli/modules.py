"""`pitlink modules`: the modules that a board file can use, and what each one takes."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pitlink.cli.common import echo, fail

if TYPE_CHECKING:
    from pitlink.config.modules.catalogue import ModuleInfo, ModulePart
    from pitlink.config.modules.definition import Parameter

_WIDTH = 100
_COLUMN = 26
_EXAMPLES = {"pin": "PIN", "chip": '"CHIP"', "pins": "[PIN, ...]"}


def _row(name: str, text: str, indent: int = 0) -> str:
    lead = f"{' ' * indent}{name} ".ljust(_COLUMN)
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * _COLUMN) or lead


def _parameter_rows(parameter: "Parameter") -> Iterator[str]:
    default = parameter.default
    usual = "It must be given." if default is None else f"By default, {json.dumps(default)}."
    yield _row(parameter.name, f"{parameter.description} {usual}".strip(), 2)
    if any(parameter.choices.values()):
        yield from (_row(json.dumps(value), text, 4) for value, text in parameter.choices.items())
    elif parameter.choices:
        yield _row("", f"One of: {', '.join(map(json.dumps, parameter.choices))}")


def _part_row(part: "ModulePart") -> str:
    """It shows the shortest way to write the part."""
    from pitlink.config.modules.expansion import can_be_on_page

    examples = _EXAMPLES | ({"pins": "[PIN, PIN]"} if part.kind == "knob" else {})
    match part.needs():
        case _ if can_be_on_page(part.kind):
            written = f'{part.name} = "CHIP" or {{}}'
        case []:
            written = part.name
        case [key] if key in examples:
            written = f"{part.name} = {examples[key]}"
        case keys:
            written = f"{part.name} = {{ {', '.join(f'{key} = ...' for key in keys)} }}"
    return _row(written, f"({part.kind}) {part.description}", 2)


def _details(module: "ModuleInfo") -> Iterator[str]:
    yield textwrap.fill(module.description, _WIDTH)
    yield f"\n[module.NAME]\ntype = {json.dumps(module.type)}"
    if module.parameters:
        yield "\nParameters:"
        yield from (row for it in module.parameters for row in _parameter_rows(it))
    if module.parts and all(part.kind == "force" for part in module.parts):
        yield "\nParts, which are all there unless you leave one out with NAME = []:"
    else:
        yield "\nParts, of which you name those that you have built:"
    yield from map(_part_row, module.parts)
    yield f"\nIts wiring is in {module.path}"


def modules(
    module: Annotated[
        str | None,
        typer.Argument(help="A module of the library, or a module's file. Leave it out for all."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
) -> None:
    """List the ready-made modules, such as radios, and your own in this folder."""
    from pitlink.config.faults import ConfigError
    from pitlink.config.modules.catalogue import describe_module, list_modules

    try:
        found = [describe_module(module)] if module else list_modules(Path())
    except (ConfigError, ValueError) as error:
        fail(str(error))
    if as_json:
        typer.echo(json.dumps([it.as_json() for it in found], indent=1))
    elif module:
        echo("\n".join(_details(found[0])))
    else:
        for each in found:
            echo(_row(each.type, each.description.partition(". ")[0].rstrip(".")))
        echo("\n`pitlink modules MODULE` lists a module's parameters and parts.")
