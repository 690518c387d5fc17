"""The tests here are the Python blocks of docs/testing.md, run as they stand."""

import re

from harness import ROOT

MANUAL = ROOT / "docs/testing.md"
TEXT = MANUAL.read_text()

for block in re.finditer(r"^```python\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL):
    padding = "\n" * TEXT.count("\n", 0, block.start(1))  # Failures show the manual's own lines.
    exec(compile(padding + block[1], MANUAL, "exec"))

assert sum(name.startswith("test_") for name in list(globals())) >= 6
