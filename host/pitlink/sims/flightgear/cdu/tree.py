"""The part of the property tree that `tree.nas` sends."""

from dataclasses import dataclass, field

_END = "\x1f"


@dataclass
class Branch:
    name: str
    index: int = 0
    leaves: dict[str, dict[int, str]] = field(default_factory=dict)
    """Each value, by its name and index."""
    branches: list["Branch"] = field(default_factory=list)

    def word(self, name: str) -> str:
        return self.leaves.get(name, {}).get(0, "")

    def numbers(self, name: str) -> list[float]:
        return [float(value) for _, value in sorted(self.leaves.get(name, {}).items())]

    def named(self, name: str) -> list["Branch"]:
        return sorted((it for it in self.branches if it.name == name), key=lambda it: it.index)


def parse_tree(text: str) -> Branch:
    """An entry is "NAME INDEX VALUE", or "NAME INDEX" to open a branch, or empty to close one."""
    open_branches = [top := Branch("")]
    for entry in text.split(_END)[:-1]:
        match entry.split(" ", 2):
            case name, index, value:
                open_branches[-1].leaves.setdefault(name, {})[int(index)] = value
            case name, index:
                open_branches[-1].branches.append(branch := Branch(name, int(index)))
                open_branches.append(branch)
            case [""] if len(open_branches) > 1:
                open_branches.pop()
            case _:
                raise ValueError("its page arrived garbled")
    if len(open_branches) > 1:
        raise ValueError("only a part of its page arrived")
    return top.branches[0] if top.branches else top
