"""Run by MicroPython: runs every fuzz case, and gives a line of JSON for each."""

import io
import json
import sys

from fuzzing import CASES, Fuzz
from native import Native
from settings import MODULES, ROUNDS, SPEC
from virtual.fakes.system import System
from virtual.world import World


def _rounds(case, world):
    results = []
    for number in range(ROUNDS):
        fuzz = Fuzz(number, world)
        try:
            results.append(repr((case(fuzz), fuzz.contents())))
        except Exception as error:
            text = io.StringIO()
            sys.print_exception(error, text)
            return {"failure": "round %d: %s" % (number, text.getvalue())}
    return {"results": results}


def run(report):
    world = World(json.loads(SPEC))
    world.processor.reset_cause = None
    sys.modules.update(System(world.processor, Native(None)).modules)
    for module in MODULES:
        __import__("cases." + module)
    for case in CASES:
        name = case.__globals__["__name__"] + "." + case.__name__
        print("Running", name, file=sys.stderr)  # The last of these names a case that crashes.
        report(json.dumps([name, _rounds(case, world)]))
