import gc
import sys
from types import FunctionType, MethodType, ModuleType

_OURS = ("pitboard", "pitwire", "pitlink.link", "pitlink.wiring", "pitlink.sims")
_CONTAINERS = ("builtins", "collections", "array")
_CODE = (type, ModuleType, FunctionType, MethodType)


def weight(*roots):
    """The bytes in the product's objects that can be reached from these, without the models'."""
    seen, waiting, total = set(), list(roots), 0
    while waiting:
        it = waiting.pop()
        is_ours = type(it).__module__.startswith(_OURS + _CONTAINERS)
        if is_ours and id(it) not in seen and not isinstance(it, _CODE):
            seen.add(id(it))
            total += sys.getsizeof(it)
            waiting += gc.get_referents(it)
    return total
