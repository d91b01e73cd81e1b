"""Turns the firmware's source into what mpy-cross needs in order to make machine code of it.

The source itself cannot say `@micropython.viper`, because that does not compile without an
architecture. Every line keeps its number, so a traceback from a board still points to the source.
"""

import ast
from collections.abc import Iterator, Mapping

_VIPER_TYPES = frozenset(("int", "uint", "bool", "ptr8", "ptr16", "ptr32"))
_ARITHMETIC = (ast.Constant, ast.Name, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)


def for_machine_code(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Both mappings are by path, such as `pitwire/frames.py`.

    Whole numbers that are named in capitals are written in where a function uses them. Viper could
    not compute with them otherwise, and bytecode is spared a look-up."""
    trees = {_module_name(path): ast.parse(source) for path, source in sources.items()}
    known: dict[str, dict[str, int]] = {}

    def constants(module: str) -> dict[str, int]:
        if module not in known:
            found = known[module] = {}
            for statement in trees[module].body:
                match statement:
                    case ast.ImportFrom(module=str(origin), names=names) if origin in trees:
                        theirs = constants(origin)
                        found |= {
                            it.asname or it.name: theirs[it.name]
                            for it in names
                            if it.name in theirs
                        }
                    case ast.Assign(targets=[ast.Name(id=name)], value=value) if name.isupper():
                        if (number := _whole_number(value, found)) is not None:
                            found[name] = number
        return known[module]

    converted = {}
    for path, source in sources.items():
        module = _module_name(path)
        converted[path] = _replaced(source, dict(_changes(trees[module], constants(module))))
        if b"int(len(" in source:  # A built-in is found only after a search of all the globals.
            converted[path] += b"\nlen = len\n"
    return converted


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _whole_number(value: ast.expr, constants: Mapping[str, int]) -> int | None:
    for node in ast.walk(value):
        if not isinstance(node, _ARITHMETIC) or (
            isinstance(node, ast.Name) and node.id not in constants
        ):
            return None
    number = eval(compile(ast.Expression(value), "", "eval"), dict(constants))
    return number if type(number) is int else None


def _changes(tree: ast.Module, constants: Mapping[str, int]) -> Iterator[tuple[ast.expr, str]]:
    for function in ast.walk(tree):
        if not isinstance(function, ast.FunctionDef):
            continue
        for node in ast.walk(function):
            if isinstance(node, ast.Name) and node.id in constants:
                yield node, f"({constants[node.id]})"
        for mark in function.decorator_list:
            if ast.unparse(mark) == "viper":
                yield mark, "micropython.viper"
                # Viper refuses any annotation but its own few types.
                for it in (function.returns, *(it.annotation for it in function.args.args)):
                    if it and ast.unparse(it) not in _VIPER_TYPES:
                        yield it, "object"


def _replaced(source: bytes, changes: Mapping[ast.expr, str]) -> bytes:
    lines = source.splitlines(keepends=True)
    for node in sorted(changes, key=lambda it: it.col_offset, reverse=True):
        line = lines[node.lineno - 1]
        new = changes[node].encode()
        lines[node.lineno - 1] = line[: node.col_offset] + new + line[node.end_col_offset :]
    return b"".join(lines)
