"""The built-in protocols."""

from hwdemog import hookimpl
from hwdemog.hookspecs import Function
from hwdemog_plugins.protocols import competitions, general, siddiqi


@hookimpl
def protocol() -> list[Function]:
    return [
        general.cv,
        general.given,
        competitions.icdar2013,
        competitions.icdar2015,
        competitions.icfhr2016,
        siddiqi.quwi,
        siddiqi.mshd,
        siddiqi.cross_database,
    ]
