"""Lints the Java, Go and JavaScript in tests/clients. With --format [FILE...], formats it."""

import sys
from pathlib import Path

from harness.processes import run
from harness.toolchains import BUILD_SECONDS, CLIENTS, java_classes, node_modules


def having(suffix: str, files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix == suffix]


def biome(*arguments: object) -> None:
    run([node_modules() / ".bin/biome", "check", "--error-on-warnings", *arguments], cwd=CLIENTS)


def format_files(files: list[Path]) -> None:
    if sources := having(".java", files):
        run(["clang-format", "-i", *sources])
    if sources := having(".go", files):
        run(["gofmt", "-w", *sources])
    if sources := having(".js", files):
        biome("--write", *sources)


def lint(files: list[Path]) -> None:
    run(["clang-format", "--dry-run", "--Werror", *having(".java", files)])
    java_classes(*having(".java", files))
    differences = run(["gofmt", "-d", *having(".go", files)]).stdout
    assert not differences, differences
    run(["go", "vet", "./..."], cwd=CLIENTS / "go", timeout=BUILD_SECONDS)
    biome(*having(".js", files))


if __name__ == "__main__":
    chosen = [Path(name).resolve() for name in sys.argv[2:]] or sorted(CLIENTS.rglob("*"))
    try:
        (format_files if sys.argv[1:2] == ["--format"] else lint)(chosen)
    except AssertionError as failure:
        sys.exit(str(failure))
