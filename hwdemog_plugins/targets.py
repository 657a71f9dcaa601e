"""What can be predicted about a writer."""

import math
import re
from collections.abc import Mapping

from hwdemog import HwdemogError, hookimpl
from hwdemog.hookspecs import Function

Fields = Mapping[str, str]

_GENDERS = {
    **dict.fromkeys(["f", "female", "females", "woman", "women", "girl"], "female"),
    **dict.fromkeys(["m", "male", "males", "man", "men", "boy"], "male"),
    **dict.fromkeys(["other", "nonbinary", "diverse", "x", "prefernottosay"]),
}
_HANDS = {
    **dict.fromkeys(["l", "lh", "left", "lefthand", "lefthanded", "lefty"], "left"),
    **dict.fromkeys(["r", "rh", "right", "righthand", "righthanded", "righty"], "right"),
    **dict.fromkeys(["a", "ambi", "ambidextrous", "both", "either", "mixed"]),
}
_AGE_COLUMNS = ("age", "agegroup", "age_group", "age_band", "age_range", "age_class")
_YEARS = r"(\d+(?:[.,]\d+)?)"


def gender(fields: Fields) -> str | None:
    """Female or male, from a column gender or sex, or a 1/0 column named male or female."""
    flags = {"male": ("female", "male"), "female": ("male", "female")}
    return _two_classes(fields, ("gender", "sex"), _GENDERS, flags)


def handedness(fields: Fields) -> str | None:
    """Left or right, from a column handedness or hand. The ambidextrous are left out."""
    flags = {"right_handed": ("left", "right"), "left_handed": ("right", "left")}
    return _two_classes(fields, ("handedness", "hand", "writing_hand"), _HANDS, flags)


def age(fields: Fields, *, split: int | None = None) -> str | None:
    """The data's own age bands; with split=40, "up to 40" against "over 40"."""
    text = _first(fields, _AGE_COLUMNS).casefold()
    band = re.sub(r"\s*(-|–|—|(?<=\d) to )\s*", "-", re.sub(r"\s*(years?|yrs?)( old)?$", "", text))
    band = re.sub(r"(?<=\d)(\s+(?=\+)|[.,]0+$)", "", band)
    if not band or split is None:
        return band or None
    youngest, oldest = _years(band)
    if youngest <= split < oldest:
        raise HwdemogError(f"The age band {text} has writers on both sides of split={split}.")
    return f"up to {split}" if oldest <= split else f"over {split}"


@hookimpl
def target() -> list[Function]:
    return [gender, handedness, age]


def _first(fields: Fields, columns: tuple[str, ...]) -> str:
    return next(filter(None, map(fields.get, columns)), "")


def _two_classes(
    fields: Fields,
    columns: tuple[str, ...],
    words: Mapping[str, str | None],
    flags: Mapping[str, tuple[str, str]],
) -> str | None:
    if text := _first(fields, columns):
        word = re.sub(r"[\W_]", "", text.casefold())
        if word in words:
            return words[word]
        classes = " or ".join(sorted(set(filter(None, words.values()))))
        if word.isdigit():
            raise HwdemogError(
                f"The {columns[0]} is {text}, and data sets differ on what numbers mean. Write "
                f"{classes}, or name a 1/0 column {' or '.join(flags)} after what 1 means."
            )
        raise HwdemogError(f"The {columns[0]} {text!r} is not {classes}. Correct it or blank it.")
    for column, (no, yes) in flags.items():
        if text := fields.get(column, ""):
            if re.fullmatch(r"1([.,]0+)?|y|yes|true", text, re.IGNORECASE):
                return yes
            if re.fullmatch(r"0([.,]0+)?|n|no|false", text, re.IGNORECASE):
                return no
            raise HwdemogError(f"The column {column} must hold 1 or 0, not {text!r}.")
    return None


def _years(band: str) -> tuple[float, float]:
    """The youngest and oldest age, in completed years, that a band or a single age allows."""
    numbers = [int(float(number.replace(",", "."))) for number in re.findall(_YEARS, band)]
    match re.sub(_YEARS, "N", band).replace(" ", ""):
        case "N" | "N-N" if numbers[-1] < 130:
            return numbers[0], numbers[-1]
        case "N+" | ">=N" | "≥N" | "Nandover" | "Norolder":
            return numbers[0], math.inf
        case ">N" | "overN":
            return numbers[0] + 1, math.inf
        case "<=N" | "≤N" | "uptoN":
            return 0, numbers[0]
        case "<N" | "underN":
            return 0, numbers[0] - 1
    raise HwdemogError(f"The age {band!r} is neither years nor a band such as 25-40 or 61+.")
