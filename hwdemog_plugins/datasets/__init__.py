"""The built-in data set readers."""

from hwdemog import hookimpl
from hwdemog.hookspecs import Function
from hwdemog_plugins.datasets import demo, layouts


@hookimpl
def dataset() -> list[Function]:
    return [layouts.csafe, layouts.quwi, layouts.hhd_age, layouts.class_folders, demo.demo]
