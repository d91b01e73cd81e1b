import gc
import sys
from types import CodeType, FunctionType, MethodType, ModuleType

_OURS = ("pitboard", "pitwire", "pitlink.link", "pitlink.wiring", "pitlink.sims")
_CONTAINERS = ("builtins", "collections", "array")
# A generator that is caught between two steps refers to its code, which is no growth.
_CODE = (type, ModuleType, FunctionType, MethodType, CodeType)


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
