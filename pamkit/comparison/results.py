"""What a comparison found, as rows, a table and files."""

import csv
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor, isfinite, log10
from pathlib import Path
from typing import Any

from pamkit.comparison.figures import draw_figures, headlines
from pamkit.comparison.jobs import Outcome
from pamkit.comparison.means import Mean, means_of
from pamkit.comparison.study import Configuration, spelled
from pamkit.errors import PamkitError, did_you_mean, require
from pamkit.files import PathLike, atomic, spreadsheet_safe
from pamkit.progress import notices

Row = dict[str, Any]

_TABLED = ("completion_perplexity", "empirical_likelihood:per_token", "mutual_information")
_OWN_COLUMNS = {"group", "model", "start", "fold", "seed", "value", "seconds", "notices", "error"}
_OWN_COLUMNS |= set(Mean.__annotations__)


@dataclass(frozen=True)
class Run:
    """One result that a study asks for."""

    configuration: Configuration
    sweeps: int
    fold: int
    seed: int
    key: str

    @property
    def label(self) -> str:
        """Its name in messages."""
        return f"{self.configuration.label}, fold {self.fold}, seed {self.seed}"


class Comparison:
    """The results of `compare`. Printing it gives `table()`; its rows suit `pandas.DataFrame`."""

    def __init__(self, results: list[tuple[Run, Outcome]]) -> None:
        self._results = results
        self._options = [*{key: 0 for run, _ in results for key in run.configuration.point}]

    @property
    def rows(self) -> list[Row]:
        """One for each score of each run, as in results.csv."""
        return [
            self._columns_of(run) | {"metric": metric, "value": value}
            for run, outcome in self._results
            for metric, value in outcome.scores.items()
        ]

    @property
    def means(self) -> list[Row]:
        """One for each metric of each configuration, as in means.csv."""
        return [
            self._columns(mean.configuration)
            | {key: value for key, value in vars(mean).items() if key != "configuration"}
            for mean in self._means
        ]

    @property
    def runs(self) -> list[Row]:
        """One for each run, with its processor time, notices and error, as in runs.csv."""
        return [
            self._columns_of(run)
            | {"seconds": round(it.seconds, 2), "notices": " ".join(it.notices), "error": it.error}
            for run, it in self._results
        ]

    @property
    def failures(self) -> list[str]:
        """A line for each run that has no scores."""
        return [f"{run.label}: {outcome.error}" for run, outcome in self._results if outcome.error]

    @cached_property
    def _means(self) -> list[Mean]:
        return means_of(
            ((run.configuration, run.sweeps, metric), run.fold, value)
            for run, outcome in self._results
            for metric, value in outcome.scores.items()
        )

    def _columns(self, of: Configuration) -> Row:
        options = {
            f"option:{key}" if key in _OWN_COLUMNS else key: of.point.get(key)
            for key in self._options
        }
        return {"group": of.group, "model": of.model, **options, "start": of.start}

    def _columns_of(self, run: Run) -> Row:
        place = {"sweeps": run.sweeps, "fold": run.fold, "seed": run.seed}
        return self._columns(run.configuration) | place

    def table(self, metrics: Sequence[str] | None = None) -> str:
        """Return a Markdown table of means and standard errors; by default, of the main scores."""
        known = [*{mean.metric: 0 for mean in self._means}]
        if metrics is None:
            main = headlines(self._means)
            metrics = [name for name in _TABLED if name in main] if len(main) > 4 else main
        metrics = [metrics] if isinstance(metrics, str) else metrics
        for name in set(metrics) - set(known):
            raise PamkitError(f'there is no score "{name}".{did_you_mean(name, known)}')
        cells: dict[tuple[Configuration, int], dict[str, Mean]] = defaultdict(dict)
        for mean in self._means:
            cells[mean.configuration, mean.sweeps][mean.metric] = mean
        rows = [["group", "model", "options", "sweeps", "runs", *metrics]]
        for (of, sweeps), found in cells.items():
            runs = max(mean.runs for mean in found.values())
            scores = [_with_error(found[name]) if name in found else "" for name in metrics]
            rows.append([of.group, of.model, spelled(of.point), str(sweeps), str(runs), *scores])
        return _markdown(rows)

    def __repr__(self) -> str:
        return self.table()

    def write(self, folder: PathLike) -> None:
        """Write results.csv, means.csv, runs.csv, means.md and, with matplotlib, the figures."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for name, rows in ("results", self.rows), ("means", self.means), ("runs", self.runs):
            _write_csv(folder / f"{name}.csv", rows)
        with atomic(folder / "means.md") as draft:
            draft.write_text(self.table(headlines(self._means)) + "\n", encoding="utf-8")
        try:
            require("matplotlib", "Drawing the figures")
        except PamkitError as error:
            notices.warning(f"{error}. The tables were written.")
            return
        for name, figure in self.figures().items():
            with atomic(folder / f"{name}.png") as draft:
                figure.savefig(draft, dpi=130)

    def figures(self) -> dict[str, Any]:
        """Return matplotlib figures, by the names of their files."""
        require("matplotlib", "Drawing the figures")
        return draw_figures(self._means)


def _with_error(of: Mean) -> str:
    """Round a mean to the first two digits of its error."""
    if not (of.standard_error and isfinite(of.standard_error)):
        return f"{of.mean:.6g}"
    places = min(6, max(0, 1 - floor(log10(of.standard_error))))
    return f"{of.mean:.{places}f} ± {of.standard_error:.{places}f}"


def _markdown(rows: list[list[str]]) -> str:
    """Align the columns, and leave out the empty ones."""
    escaped = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    columns = [column for column in zip(*escaped, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    lines: list[Sequence[str]] = [*zip(*columns, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _write_csv(path: Path, rows: list[Row]) -> None:
    def cell(value: Any) -> Any:
        value = json.dumps(value) if isinstance(value, list | dict) else value
        return spreadsheet_safe(value) if isinstance(value, str) else value

    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        lines = [*rows[:1], *(row.values() for row in rows)]
        csv.writer(file).writerows(map(cell, line) for line in lines)
