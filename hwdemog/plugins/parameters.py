"""Parameters that ride on a name, as in `name:sizes=1+2+4,share=0.1`."""

import inspect
import math
from annotationlib import Format
from contextlib import suppress
from types import NoneType
from typing import Any, Literal, Union, get_args, get_origin

from hwdemog.errors import HwdemogError, unknown
from hwdemog.hookspecs import Function

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false"}


def signature_of(function: Function) -> inspect.Signature:
    """Its annotations are not evaluated: they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)


def defaults(function: Function) -> dict[str, Any]:
    """A plugin's parameters: its keyword-only arguments that have defaults."""
    return {
        name: parameter.default
        for name, parameter in signature_of(function).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and parameter.default is not parameter.empty
    }


def parse(function: Function, text: str) -> dict[str, Any]:
    """The values in `a=1,b=2+3`, typed by the function's annotations or else its defaults."""
    items = [item.strip() for item in text.split(",") if item.strip()]
    values = {}
    for item in items:
        name, value = _parse_one(function, item)
        if name in values:
            raise HwdemogError(f"{function.__name__}: {name} is given twice.")
        values[name] = value
    return values


def spell(values: dict[str, Any]) -> str:
    """The inverse of `parse`."""
    return ",".join(f"{name}={_spell(value)}" for name, value in values.items())


def reads_back(function: Function, name: str, value: Any) -> bool:
    """Whether `parse` gives this value back from its spelling."""
    try:
        return bool(parse(function, spell({name: value})) == {name: value})
    except ValueError:
        return False


def _parse_one(function: Function, item: str) -> tuple[str, Any]:
    plugin = function.__name__
    name, equals, text = (part.strip() for part in item.partition("="))
    if not equals:
        raise HwdemogError(
            f"{plugin}: write parameters as name=value, not {item!r}. "
            "Join several values with +, as in name=1+2."
        )
    known = defaults(function)
    if name not in known:
        if name in signature_of(function).parameters:
            raise HwdemogError(f"{plugin}: to be set, {name} must follow a * and have a default.")
        raise unknown(f"parameter of {plugin}", name, known)
    try:
        return name, _convert(text, _type_of(function, name, known[name]))
    except ValueError as error:
        raise HwdemogError(f"{plugin}: {name} {error}, not {text!r}.") from None


def _spell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "+".join(map(_spell, value))
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace("e+", "e")  # A + would join two values.
    if isinstance(value, bool | NoneType):
        return str(value).lower()
    return str(value)


def _type_of(function: Function, name: str, default: Any) -> Any:
    with suppress(KeyError, NameError):  # An annotation may name what only a type checker imports.
        return inspect.get_annotations(function, eval_str=True)[name]
    if isinstance(default, tuple | list):
        return tuple[int | float | str, ...]
    if default is None:
        return int | float | str | None
    if type(default) is int:
        return int | float
    return type(default)


def _convert(text: str, kind: Any) -> Any:
    options = get_args(kind)
    if get_origin(kind) is Union:
        return _first_that_fits(text, options)
    if get_origin(kind) is Literal:
        return _one_of(text, options)
    if options:  # A tuple.
        return tuple(_convert(part.strip(), options[0]) for part in text.split("+"))
    if kind in _WANTED:
        return _number_or_truth(text, kind)
    return text


def _first_that_fits(text: str, kinds: tuple[Any, ...]) -> Any:
    if NoneType in kinds and text.lower() == "none":
        return None
    *firsts, last = (kind for kind in kinds if kind is not NoneType)
    for kind in firsts:
        with suppress(ValueError):
            return _convert(text, kind)
    return _convert(text, last)


def _one_of(text: str, choices: tuple[Any, ...]) -> Any:
    for choice in choices:
        if str(choice).lower() == text.lower():
            return choice
    raise ValueError(f"must be {' or '.join(map(str, choices))}")


def _number_or_truth(text: str, kind: type) -> Any:
    with suppress(KeyError, ValueError, OverflowError):
        value = _TRUTH[text.lower()] if kind is bool else kind(text)
        if math.isfinite(value):
            return value
    raise ValueError(f"must be {_WANTED[kind]}")
