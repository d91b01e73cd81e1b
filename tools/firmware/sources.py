"""What the firmware's source defines."""

import ast
from pathlib import Path

_FIRMWARE = Path(__file__).parents[2] / "firmware"


def functions() -> dict[str, ast.FunctionDef]:
    """By names such as `pitwire.link:Link.emit`. Those inside another function are left out."""
    found = {}
    for path in sorted(_FIRMWARE.rglob("*.py")):
        module = ".".join(path.relative_to(_FIRMWARE).with_suffix("").parts)
        tree = ast.parse(path.read_bytes())
        scopes = [(f"{it.name}.", it.body) for it in tree.body if isinstance(it, ast.ClassDef)]
        for prefix, body in [("", tree.body), *scopes]:
            for node in body:
                if isinstance(node, ast.FunctionDef):
                    found[f"{module.removesuffix('.__init__')}:{prefix}{node.name}"] = node
    return found


def viper_functions() -> set[str]:
    return {
        name
        for name, node in functions().items()
        if "viper" in map(ast.unparse, node.decorator_list)
    }
