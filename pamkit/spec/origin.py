"""Where a spec came from, so that a mistake found at any later stage can be pointed at."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pamkit.errors import SpecError
from pamkit.spec.documents import line_of
from pamkit.spec.mistakes import KeyPath, SpecKeyError


@dataclass(frozen=True)
class Origin:
    """A spec's file, preset and settings. It plays no part in whether two specs are equal."""

    file: str | None = field(default=None, compare=False)
    content: bytes = field(default=b"", compare=False, repr=False)
    preset: str | None = field(default=None, compare=False)
    # The preset's options, while they alone describe the spec.
    options: Mapping[str, Any] | None = field(default=None, compare=False)
    settings: Mapping[KeyPath, str] = field(default_factory=dict, compare=False)

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the place in front of any `SpecKeyError` raised in the block."""
        try:
            yield
        except SpecKeyError as error:
            place = self._place(error.path)
            raise SpecError(f"{place}: {error}" if place else str(error)) from error.__cause__

    def _place(self, path: KeyPath) -> str:
        for changed, setting in self.settings.items():
            if path[: len(changed)] == changed or (len(path) > 2 and changed[: len(path)] == path):
                return f"setting {setting}"
        places = []
        if self.file:
            if self.preset and path[:1] != ("options",):
                path = ("preset",)
            places.append(f"{self.file}:{line_of(self.content, path)}")
        if self.preset:
            places.append(f'preset "{self.preset}"')
        if not places and len(path) > 1:
            steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
            places.append("".join(steps).lstrip("."))
        return ": ".join(places)
