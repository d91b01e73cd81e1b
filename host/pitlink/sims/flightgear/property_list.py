"""FlightGear's XML, read as the property tree that the sim would make of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from pitlink.sims.flightgear.paths import split_step

MAX_DEPTH = 60
MAX_ALIAS_HOPS = 16
MAX_EXPANSION = 8_000_000

Includes = Mapping[Element, Element]
"""For an element with `include`, the root of the file that it names."""


def parse_xml(raw: bytes) -> Element:
    def check_entity(name: str, is_parameter: bool, text: str | None, *_: object) -> None:
        if text is None or "&" in text or len(text) * raw.count(b"&") > MAX_EXPANSION:
            raise ValueError("its DOCTYPE has entities that could grow without limit")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, check_entity
    try:
        parser.Parse(raw, True)
    except (expat.ExpatError, LookupError) as fault:
        raise ValueError(f"it is not XML ({fault})") from None
    return builder.close()


class Budget:
    """Includes and aliases can multiply a small file, so all work is counted against one limit."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, depth: int, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise ValueError("the model is too large")
        if depth > MAX_DEPTH:
            raise ValueError(f"it nests more than {MAX_DEPTH} deep, or includes itself")


@dataclass(eq=False, slots=True)
class Prop:
    parent: "Prop | None" = None
    children: "dict[tuple[str, int], Prop]" = field(default_factory=dict)
    text: str = ""
    alias: str | None = None
    type: str | None = None

    @property
    def value(self) -> str:
        """Its own text, or that of the node for which it is an alias."""
        node: Prop | None = self
        for _ in range(MAX_ALIAS_HOPS):
            if node is None or node.alias is None:
                return node.text if node else ""
            node = node.find(node.alias)
        return ""

    def find(self, path: str) -> "Prop | None":
        if (path, 0) in self.children:
            return self.children[path, 0]
        node: Prop | None = self
        while node and node.parent and path.startswith("/"):
            node = node.parent
        for step in path.split("/"):
            if node is None or step in ("", "."):
                continue
            try:
                node = node.parent if step == ".." else node.children.get(split_step(step))
            except ValueError:
                return None
        return node

    def get(self, path: str) -> str:
        return node.value.strip() if (node := self.find(path)) else ""

    def each(self, name: str) -> "Iterator[Prop]":
        return (self.children[key] for key in sorted(k for k in self.children if k[0] == name))

    def child(self, key: tuple[str, int]) -> "Prop":
        if key not in self.children:
            self.children[key] = Prop(self)
        return self.children[key]

    def read(self, element: Element, includes: Includes, budget: Budget, depth: int = 0) -> None:
        """Lay an element over this node. What it includes goes first, so its own children win."""
        budget.spend(depth)
        if element in includes:
            self.read(includes[element], includes, budget, depth + 1)
        if not len(element):
            self.text, self.alias = element.text or "", element.get("alias")
            self.type = element.get("type")
            return
        counts: dict[str, int] = {}
        for part in element:
            if part.get("omit-node") == "y" and part in includes:
                for inner in includes[part]:
                    self.child(_key(inner, counts)).read(inner, includes, budget, depth + 1)
            else:
                self.child(_key(part, counts)).read(part, includes, budget, depth + 1)

    def overlay(self, other: "Prop", budget: Budget, depth: int = 0) -> None:
        budget.spend(depth)
        if not other.children:
            self.text, self.alias, self.type = other.value, None, other.type
        for key, child in other.children.items():
            self.child(key).overlay(child, budget, depth + 1)


def _key(element: Element, counts: dict[str, int]) -> tuple[str, int]:
    given, following = element.get("n", ""), counts.get(element.tag, 0)
    index = int(given) if given.isdecimal() and len(given) < 7 else following
    counts[element.tag] = max(following, index + 1)
    return element.tag, index
