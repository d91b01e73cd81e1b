"""Removes, renames and moves a whole table of a TOML text, with the comments that belong to it."""

from itertools import groupby

from pitlink.config.editing.toml_edit import Statement, rewritten, statements_of, with_key
from pitlink.config.editing.toml_values import dotted, normal_key
from pitlink.parts.base import Key

Section = list[Statement]


def _sections(statements: list[Statement]) -> list[Section]:
    """Each header with its keys, and with the comments that touch it above or below.

    What stands apart between two tables, such as a heading, is a section of its own.
    """
    owners: list[int | None] = [None] * len(statements)
    headers = [at for at, it in enumerate(statements) if it.is_header]
    for header, following in zip(headers, [*headers[1:], len(statements)], strict=False):
        start, end = header, max(at for at in range(header, following) if statements[at].key) + 1
        while start and statements[start - 1].is_comment:
            start -= 1
        while end < following and statements[end].is_comment:
            end += 1
        # Comments at the very top of a file describe the file.
        start = start or header
        owners[start:end] = [header] * (end - start)
    runs = groupby(zip(owners, statements, strict=True), key=lambda pair: pair[0])
    return [[statement for _, statement in run] for _, run in runs]


def _is_of(section: Section, key: Key) -> bool:
    return any(it.is_header and it.within(key) for it in section)


def _take(sections: list[Section], key: Key) -> list[Section]:
    """Take a table's sections out, and close the gaps that they leave."""
    taken = []
    for at in reversed([at for at, it in enumerate(sections) if _is_of(it, key)]):
        taken.append(sections.pop(at))
        before = [it for section in sections[:at] for it in section[-1:]]
        after = [it for section in sections[at:] for it in section[:1]]
        if before and before[-1].is_blank and (not after or after[0].is_blank):
            next(it for it in reversed(sections[:at]) if it).pop()
    return taken[::-1]


def without_table(text: str, key: Key, only_if_empty: bool = False) -> str:
    statements = statements_of(text)
    if only_if_empty and any(it.within(key) and not it.is_header for it in statements):
        return text
    sections = _sections(statements)
    if only_if_empty and any("#" in it.text for s in sections if _is_of(s, key) for it in s):
        return text
    _take(sections, key)
    # A table may also be written inline, or by dotted keys.
    return with_key(rewritten(text, [it for section in sections for it in section]), key, None)


def with_table_renamed(text: str, key: Key, name: str) -> str:
    statements = statements_of(text)
    written = [it for it in statements if it.within(key)]
    if not written:
        raise ValueError(f"`{dotted(key)}` has no line of its own. Rename it in a text editor")
    for statement in written:
        if statement.is_header or len(statement.table) < len(key):
            outer = 0 if statement.is_header else len(statement.table)
            old = statement.written_key
            parts = [*normal_key(old)]
            parts[len(key) - 1 - outer] = name
            statement.text = statement.text.replace(old, dotted(tuple(parts)), 1)
    return rewritten(text, statements)


def with_table_moved(text: str, key: Key, before: Key | None) -> str:
    """With no `before`, it goes after the last table that is not an override."""
    sections = _sections(statements_of(text))
    for table in filter(None, (key, before)):
        if not any(_is_of(it, table) for it in sections):
            raise ValueError(f"this file has no header [{dotted(table)}] to move by")
    if key == before:
        return text
    gap = Statement("\n", ())
    taken = _take(sections, key)
    if before:
        at = next(at for at, it in enumerate(sections) if _is_of(it, before))
        sections[at:at] = [[*section, gap] for section in taken]
    else:
        parts = (
            at
            for at, section in enumerate(sections)
            if any(it.key and it.key[0] != "aircraft" for it in section)
        )
        at = max(parts, default=-1) + 1
        sections[at:at] = [[gap, *section] for section in taken]
    return rewritten(text, [it for section in sections for it in section])
