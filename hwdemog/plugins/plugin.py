"""One function from a hook, with its parameters."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hwdemog import defaults
from hwdemog.errors import HwdemogError, describe
from hwdemog.hookspecs import Function
from hwdemog.plugins import inputs, parameters
from hwdemog.plugins.quantity import Quantity
from hwdemog.plugins.references import Reference, references_of


@dataclass(frozen=True)
class Plugin:
    kind: str
    function: Function
    package: str = ""  # Or a plugin file's path. Empty for a function that was passed in directly.
    given: dict[str, Any] = field(default_factory=dict)  # The parameters that the user has set.

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def summary(self) -> str:
        """The first paragraph of the docstring."""
        return self._paragraph(0)

    @property
    def terms(self) -> str:
        """A download's terms and size: the second paragraph."""
        return self._paragraph(1)

    @property
    def quantities(self) -> dict[str, Quantity]:
        """Those of a feature's blocks that are one value with a title and a unit, by name."""
        return getattr(self.function, "quantities", {})

    @property
    def references(self) -> tuple[Reference, ...]:
        return references_of(self.function)

    @property
    def parameters(self) -> dict[str, Any]:
        return parameters.defaults(self.function) | self.given | self.pinned

    @cached_property
    def pinned(self) -> dict[str, Any]:
        """The parameters that the function's `pin` works out from the rest, such as a hash."""
        pin = getattr(self.function, "pin", None)
        if pin is None:
            return {}
        with self.blamed():
            return pin(**parameters.defaults(self.function) | self.given)

    @property
    def spec(self) -> str:
        """The name with the parameters that were set."""
        return self._spelled(self.given)

    @cached_property
    def full_spec(self) -> str:
        """The name with every parameter that text can hold, in case a default changes."""
        plain = {
            name: value
            for name, value in self.parameters.items()
            if parameters.reads_back(self.function, name, value)
        }
        return self._spelled(plain | self.given | self.pinned)

    def __call__(self, *arguments: Any, **more: Any) -> Any:
        with inputs.watching(self.package):
            return self.function(*arguments, **more | self.given | self.pinned)

    @contextmanager
    def blamed(self, as_error: type[HwdemogError] = HwdemogError) -> Iterator[None]:
        """Turn a crash into an error that names this plugin."""
        try:
            yield
        except HwdemogError, MemoryError:
            raise
        except Exception as error:
            if isinstance(error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise as_error(f"The {self.kind} {self.name} failed: {describe(error)}") from error

    def _paragraph(self, number: int) -> str:
        paragraphs = (inspect.getdoc(self.function) or "").split("\n\n")
        return " ".join(paragraphs[number].split()) if number < len(paragraphs) else ""

    def _spelled(self, values: dict[str, Any]) -> str:
        return f"{self.name}:{parameters.spell(values)}" if values else self.name


def outside_references(plugins: Iterable[Plugin]) -> dict[str, list[str]]:
    """The BibTeX of each plugin that is not built in, and so may be gone when a run is reopened."""
    return {
        f"{plugin.kind} {plugin.name}": [reference.bibtex for reference in plugin.references]
        for plugin in plugins
        if plugin.package != defaults.PACKAGE
    }
