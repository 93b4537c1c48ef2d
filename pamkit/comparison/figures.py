"""Plots of a comparison, after figures 3 to 5 of Mimno, Li and McCallum (2007)."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle
from math import ceil
from typing import TYPE_CHECKING, Any, TypeVar

from pamkit.comparison.means import Mean
from pamkit.comparison.study import spelled

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Key = TypeVar("Key")

LIKELIHOOD, INFORMATION = "empirical_likelihood:per_token", "mutual_information"
COLUMNS = 2
_FILLS = {"-": "full", "--": "none", "-.": "left", ":": "bottom"}  # of markers, by line style
_MARKERS = "osD^vP*X"


def headlines(means: Iterable[Mean]) -> list[str]:
    """Return each metric's main score: per token where possible, as folds differ in size."""
    main: dict[str, str] = {}
    for name in dict.fromkeys(mean.metric for mean in means):
        metric, _, part = name.partition(":")
        if metric not in main or part == "per_token":
            main[metric] = name
    return list(main.values())


def draw_figures(means: list[Mean]) -> dict[str, "Figure"]:
    """Return a figure of each main score, and those of convergence and of two scores together."""
    by_metric, main = _grouped(means, lambda mean: mean.metric), headlines(means)
    last = {
        name: [mean for mean in found if mean.sweeps == mean.configuration.sweeps[-1]]
        for name, found in by_metric.items()
    }
    painter, figures = Painter(means), {}
    for name in main:
        if last[name] and name != "coverage":  # which is the same for every model
            figures[re.sub(r"\W", "_", name.partition(":")[0])] = painter.by_options(last[name])
    followed = by_metric[LIKELIHOOD if LIKELIHOOD in main else main[0]] if main else []
    if followed := [mean for mean in followed if len(mean.configuration.sweeps) > 1]:
        figures["by_sweeps"] = painter.by_sweeps(followed)
    if last.get(LIKELIHOOD) and last.get(INFORMATION):
        figures["likelihood_and_information"] = painter.against(last[LIKELIHOOD], last[INFORMATION])
    return figures


class Painter:
    """Draws figures with a panel for each group. A model has the same colour in all of them."""

    def __init__(self, means: list[Mean]) -> None:
        models = dict.fromkeys(mean.configuration.model for mean in means)
        self._looks: dict[str, dict[str, Any]] = {
            model: {"color": f"C{number % 10}", "marker": _MARKERS[number % len(_MARKERS)]}
            for number, model in enumerate(models)
        }

    def by_options(self, means: list[Mean]) -> "Figure":
        """Plot a score against the option that each model varies most; without one, as a line."""
        panels = []
        for group, members in _groups(means).items():
            models = list(_models(members).values())
            flat = [found[0] for found in models if len(found) == 1]
            scales = _grouped([found for found in models if len(found) > 1], _scale)
            panels += [(group, varied, flat) for varied in scales.values() or [[]]]
        figure, all_axes = _figure([group for group, _, _ in panels], means[0].metric)
        for axes, (_, varied, flat) in zip(all_axes, panels, strict=True):
            for found in varied:
                self._curves(axes, found)
            axes.set_xlabel(_literal(" or ".join(dict.fromkeys(map(_most_varied, varied)))))
            for position, mean in enumerate(flat):
                if varied:
                    colour = self._looks[mean.configuration.model]["color"]
                    axes.axhline(mean.mean, color=colour, linestyle=":", label=_name(mean))
                else:
                    self._line(axes, [position], [mean], "")
            if varied:
                _legend(axes)
            else:
                axes.set_xticks(range(len(flat)), map(_name, flat), rotation=20, ha="right")
                axes.set_xlim(-0.5, len(flat) - 0.5)
        return figure

    def _curves(self, axes: "Axes", means: list[Mean]) -> None:
        """Draw one model: a line for each setting of the options that are not on the axis."""
        option, numeric = _most_varied(means), _is_numeric(means)
        lines = _grouped(means, lambda mean: _name(mean, without=option))
        for (label, line), style in zip(lines.items(), cycle(_FILLS)):
            if numeric:
                line.sort(key=lambda mean: mean.configuration.point[option])
            values = [mean.configuration.point.get(option, "default") for mean in line]
            self._line(axes, values if numeric else list(map(str, values)), line, label, style)

    def by_sweeps(self, means: list[Mean]) -> "Figure":
        """Plot a score along each chain."""
        groups = _groups(means)
        figure, all_axes = _figure(list(groups), means[0].metric)
        for axes, members in zip(all_axes, groups.values(), strict=True):
            for found in _models(members).values():
                for (label, line), style in zip(_grouped(found, _name).items(), cycle(_FILLS)):
                    self._line(axes, [mean.sweeps for mean in line], line, label, style)
            axes.set_xlabel("sweeps")
            _legend(axes)
        return figure

    def against(self, across: list[Mean], upward: list[Mean]) -> "Figure":
        """Plot one score against another, with a point for each configuration."""
        place = {mean.configuration: mean.mean for mean in across}
        groups = _groups([mean for mean in upward if mean.configuration in place])
        figure, all_axes = _figure(list(groups), upward[0].metric, sharex=True)
        for axes, members in zip(all_axes, groups.values(), strict=True):
            for model, found in _models(members).items():
                positions = [place[mean.configuration] for mean in found]
                self._line(axes, positions, found, _literal(model), "none")
            axes.set_xlabel(_axis_label(across[0].metric))
            _legend(axes)
        return figure

    def _line(
        self, axes: "Axes", positions: list[Any], means: list[Mean], label: str, style: str = "-"
    ) -> None:
        errors = [
            mean.standard_error or 0 if mean.paired_error is None else mean.paired_error
            for mean in means
        ]
        looks: dict[str, Any] = {"linestyle": style, "fillstyle": _FILLS.get(style, "full")}
        looks |= self._looks[means[0].configuration.model]
        heights = [mean.mean for mean in means]
        axes.errorbar(positions, heights, errors, label=label, elinewidth=0.7, **looks)


def _figure(titles: list[str], metric: str, sharex: bool = False) -> tuple["Figure", list["Axes"]]:
    from matplotlib.figure import Figure

    columns, rows = min(COLUMNS, len(titles)), ceil(len(titles) / COLUMNS)
    figure, panels = Figure((7.5 * columns, 4.4 * rows), layout="constrained"), list["Axes"]()
    for number, title in enumerate(titles, start=1):
        first = panels[0] if panels else None
        axes = figure.add_subplot(
            rows, columns, number, sharey=first, sharex=first if sharex else None
        )
        axes.set(title=_literal(title), ylabel=_axis_label(metric))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
        panels.append(axes)
    return figure, panels


def _legend(axes: "Axes") -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False, handlelength=3)


def _axis_label(metric: str) -> str:
    return _literal(re.sub("[_:]", " ", metric)) + (" (bits)" if INFORMATION in metric else "")


def _literal(text: str) -> str:
    """Keep matplotlib from reading a name as mathematics."""
    return text.replace("$", r"\$")


def _name(mean: Mean, without: str | None = None) -> str:
    point = {key: value for key, value in mean.configuration.point.items() if key != without}
    return _literal(f"{mean.configuration.model} {spelled(point)}".strip())


def _grouped(items: Iterable[Any], key: Callable[[Any], Key]) -> dict[Key, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def _groups(means: Iterable[Mean]) -> dict[str, list[Mean]]:
    return _grouped(means, lambda mean: mean.configuration.group)


def _models(means: Iterable[Mean]) -> dict[str, list[Mean]]:
    return _grouped(means, lambda mean: mean.configuration.model)


def _values(means: Sequence[Mean], option: str) -> list[Any]:
    return [mean.configuration.point.get(option) for mean in means]


def _most_varied(means: Sequence[Mean]) -> str:
    """Return the option with the most values in one model's grid; in a tie, the later one."""
    options = [option for mean in means for option in mean.configuration.point]
    return max(reversed(options), key=lambda option: len(set(map(str, _values(means, option)))))


def _is_numeric(means: Sequence[Mean]) -> bool:
    return all(type(value) in (int, float) for value in _values(means, _most_varied(means)))


def _scale(means: Sequence[Mean]) -> tuple[str, bool]:
    """Models share a panel if they vary the same option, or if each varies a whole number."""
    option = _most_varied(means)
    whole = all(type(value) is int for value in _values(means, option))
    return "" if whole else option, _is_numeric(means)
