"""Fails if modules of the state machines include each other. A module is a .c file with its .h."""

import graphlib
import re
import sys

from harness.toolchains import ROOT

FOLDERS = ["broker/group", "broker/cluster", "broker/txn", "broker/base", "protocol"]
INCLUDE = re.compile(r'^#include "(.+)\.h"', re.MULTILINE)


def module_includes() -> dict[str, set[str]]:
    graph: dict[str, set[str]] = {}
    for folder in FOLDERS:
        for file in (ROOT / folder).rglob("*.[ch]"):
            module = str(file.relative_to(ROOT).with_suffix(""))
            graph.setdefault(module, set()).update(
                set(INCLUDE.findall(file.read_text())) - {module}
            )
    return graph


if __name__ == "__main__":
    try:
        graphlib.TopologicalSorter(module_includes()).prepare()
    except graphlib.CycleError as error:
        sys.exit("These include each other: " + " <- ".join(error.args[1]))
