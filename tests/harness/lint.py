"""Lints the Java, Go and JavaScript in tests/clients, the packages and the page.

With --format [FILE...], formats them. `make format-java` formats the Java.
"""

import sys
from pathlib import Path

from harness.processes import run
from harness.toolchains import BUILD_SECONDS, CLIENTS, ROOT, java_classes, node_modules

PAGE = ROOT / "broker/control/page"
PACKAGES = [ROOT / name for name in ("packages/go", "packages/node/src", "tests/packages/projects")]
SCRIPTS = ".js .ts .mts .css"


def having(suffixes: str, files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix in suffixes.split()]


def biome(*arguments: object) -> None:
    rules = ["--error-on-warnings", "--indent-style=space", "--line-width=100"]
    run([node_modules() / ".bin/biome", "check", *rules, *arguments], cwd=ROOT)


def format_files(files: list[Path]) -> None:
    if sources := having(".go", files):
        run(["gofmt", "-w", *sources])
    if sources := having(SCRIPTS, files):
        biome("--write", *sources)


def lint(files: list[Path]) -> None:
    java_classes(*having(".java", files))
    differences = run(["gofmt", "-d", *having(".go", files)]).stdout
    assert not differences, differences
    run(["go", "vet", "./..."], cwd=CLIENTS / "go", timeout=BUILD_SECONDS)
    biome(*having(SCRIPTS, files))


if __name__ == "__main__":
    chosen = [Path(name).resolve() for name in sys.argv[2:]] or [
        *CLIENTS.rglob("*"),
        *PAGE.iterdir(),
        *(file for folder in PACKAGES for file in folder.rglob("*")),
    ]
    try:
        (format_files if sys.argv[1:2] == ["--format"] else lint)(chosen)
    except AssertionError as failure:
        sys.exit(str(failure))
