"""Translates the Python package's shapes: `translate_shapes.py go` or `typescript`."""

import sys
import textwrap
from collections.abc import Iterator
from typing import Any, Literal, TypeAliasType, Union, get_args, get_origin, is_typeddict
from typing import get_type_hints as fields_of

from pytest_muster import shapes

HEADING = "// Code generated from packages/python/pytest_muster/shapes.py. DO NOT EDIT.\n"
SHAPES: list[Any] = [shape for shape in vars(shapes).values() if is_typeddict(shape)]
ALIASES = [alias for alias in vars(shapes).values() if isinstance(alias, TypeAliasType)]
CHOICES = [alias for alias in ALIASES if get_origin(alias.__value__) is Literal]
NONE = type(None)

GO_TIMES = {
    shapes.Milliseconds: "time.Duration",
    shapes.Duration: "time.Duration",
    shapes.Instant: "time.Time",
}
GO_TYPES = {str: "string", int: "int", float: "float64", bool: "bool", shapes.Long: "int64"}
TYPESCRIPT_TYPES = {str: "string", int: "number", float: "number", bool: "boolean", NONE: "null"}


def described(shape: Any) -> list[str]:
    return textwrap.wrap(shape.__doc__, 90)


def go_name(key: str) -> str:
    words = key.removesuffix("_ms").replace("-", "_").split("_")
    return "".join(word.upper() if word in ("id", "api", "pid") else word.title() for word in words)


def go_type(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is list:
        return "[]" + go_type(parts[0])
    if origin is dict:
        return "map[string]" + go_type(parts[1])
    if origin is Literal:
        return "string"
    if origin is Union and NONE in parts:
        name = go_type(parts[0])
        return "*" + name if name in ("int", "int64", "float64", "time.Duration") else name
    if origin is Union or hint is Any:
        return "any"
    return (GO_TYPES | GO_TIMES).get(hint) or hint.__name__


def go() -> Iterator[str]:
    yield 'package muster\n\nimport "time"\n'
    for alias in CHOICES:
        name = alias.__name__
        yield f"// {name} is one of the constants below.\ntype {name} string\n\nconst ("
        for word in get_args(alias.__value__):
            yield f'{name.removesuffix("Action")}{go_name(word)} {name} = "{word}"'
        yield ")\n"
    for shape in SHAPES:
        yield from (f"// {line}" for line in described(shape))
        yield f"type {shape.__name__} struct {{"
        for key, hint in fields_of(shape).items():
            option = ",omitzero" if key in shape.__optional_keys__ else ""
            yield f'{go_name(key)} {go_type(hint)} `json:"{key}{option}"`'
        yield "}\n"


def typescript_type(hint: Any) -> str:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is list:
        return typescript_type(parts[0]) + "[]"
    if origin is dict:
        return f"Record<string, {typescript_type(parts[1])}>"
    if origin is Literal:
        return " | ".join(f'"{word}"' for word in parts)
    if origin is Union:
        return " | ".join(map(typescript_type, parts))
    return "unknown" if hint is Any else TYPESCRIPT_TYPES.get(hint) or hint.__name__


def typescript() -> Iterator[str]:
    for alias in ALIASES:
        yield f"export type {alias.__name__} = {typescript_type(alias.__value__)};"
    for shape in SHAPES:
        yield f"\n/** {shape.__doc__} */\nexport interface {shape.__name__} {{"
        for key, hint in fields_of(shape).items():
            yield f"  {key}{'?' * (key in shape.__optional_keys__)}: {typescript_type(hint)};"
        yield "}"


if __name__ == "__main__":
    print(HEADING, *{"go": go, "typescript": typescript}[sys.argv[1]](), sep="\n")
