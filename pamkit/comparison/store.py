"""Finished results on disk, one small file for each key."""

import json
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from pamkit.comparison.jobs import Outcome
from pamkit.errors import PamkitError
from pamkit.files import atomic, check_writable


class Store:
    """The `cache` folder inside a comparison's output."""

    def __init__(self, output: Path) -> None:
        self._folder, self._reader = output / "cache", TypeAdapter(Outcome)
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise PamkitError(f"cannot make the folder {output}: {error.strerror}") from error
        for folder in output, self._folder:
            check_writable(folder / "results.csv")

    def read(self, key: str) -> Outcome | None:
        """Return a result, or None if it is missing or damaged and must be run again."""
        try:
            outcome = self._reader.validate_json((self._folder / f"{key}.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return outcome if outcome.scores else None

    def write(self, key: str, outcome: Outcome) -> None:
        """Keep a result. A failure is not kept, so that it is tried again."""
        if outcome.error is None:
            with atomic(self._folder / f"{key}.json") as draft:
                draft.write_text(json.dumps(asdict(outcome)), encoding="utf-8")
