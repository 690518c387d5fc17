"""The APIs that a broker advertises, as docs/compatibility.md lists them."""

import re
import struct

from harness.frames import API_VERSIONS, Wire
from harness.toolchains import ROOT

PAGE = ROOT / "docs/compatibility.md"


def advertised(port: int) -> dict[int, tuple[int, int]]:
    """The first and last version of each key."""
    with Wire(port) as wire:
        rows = wire.call(API_VERSIONS, 0)[6:]
    return {key: (first, last) for key, first, last in struct.iter_unpack(">hhh", rows)}


def table_rows(port: int) -> str:
    declared = "".join(path.read_text() for path in (ROOT / "protocol/messages").glob("*.msg"))
    names = {int(key): name for name, key in re.findall(r"^api (\w+) key (\d+)", declared, re.M)}
    rows = ""
    for key, (first, last) in sorted(advertised(port).items()):
        versions = f"{first} to {last}" if last > first else first
        rows += f"| {key} | {names[key].title().replace('_', '')} | {versions} |\n"
    return rows
