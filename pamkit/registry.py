"""Finding plugins and looking up what they offer. One plugin's fault stops no other."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

import pluggy

from pamkit import hooks
from pamkit.errors import PamkitError, did_you_mean
from pamkit.hooks import Metric, Offer, Pattern, Preset, Process
from pamkit.progress import notices

AnyOffer = TypeVar("AnyOffer", bound=Offer)

OWN_DISTRIBUTION = "pamkit-topics"
_CORE = EntryPoint("core", "pamkit.spec.patterns", "pamkit")
_HOOKS = {
    "pamkit_presets": Preset,
    "pamkit_patterns": Pattern,
    "pamkit_processes": Process,
    "pamkit_metrics": Metric,
}


@dataclass
class Plugin:
    """One plugin: what it offers, and what went wrong in loading it."""

    name: str
    distribution: str | None  # None if it was given to `register`
    offers: list[Offer] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def report(self, problem: str) -> None:
        """Record a problem and tell the user."""
        self.problems.append(problem)
        notices.warning('plugin "%s": %s', self.name, problem)


_plugins: list[Plugin] = []
_lock = threading.RLock()


def plugins() -> list[Plugin]:
    """Return every plugin, loading the installed ones on first use."""
    with _lock:
        if not _plugins:
            try:
                _load_installed()
            except KeyboardInterrupt:
                _plugins.clear()
                raise
        return list(_plugins)


def register(plugin: object) -> None:
    """Add a module or object with hooks, replacing any registered before under its name."""
    name = getattr(plugin, "__name__", type(plugin).__name__)
    with _lock:
        _plugins[:] = [old for old in plugins() if (old.name, old.distribution) != (name, None)]
        _add(Plugin(name, None), lambda: plugin)


def offers(kind: type[AnyOffer]) -> dict[str, AnyOffer]:
    """Return all presets, patterns, processes or metrics by name."""
    everything = (offer for plugin in plugins() for offer in plugin.offers)
    return {offer.name: offer for offer in everything if isinstance(offer, kind)}


def find(kind: type[AnyOffer], name: str) -> AnyOffer:
    """Return one offer, as in `find(Process, name)`, or raise with a suggestion."""
    known = offers(kind)
    if name in known:
        return known[name]
    hint = did_you_mean(name, known) or f" Installed: {', '.join(known) or 'none'}."
    if broken := [plugin.name for plugin in plugins() if plugin.problems]:
        hint += f" Plugins with problems: {', '.join(broken)} (see `pamkit plugins`)."
    raise PamkitError(f'unknown {kind.kind} "{name}".{hint}')


def _load_installed() -> None:
    """Load the built-in plugins first, so that they keep their names in a clash."""
    _add(Plugin(_CORE.name, OWN_DISTRIBUTION), _CORE.load)
    found = [
        (entry.dist.name if entry.dist else "", entry) for entry in entry_points(group="pamkit")
    ]
    found.sort(key=lambda pair: (pair[0] != OWN_DISTRIBUTION, pair[0], pair[1].name))
    for distribution, entry in found:
        _add(Plugin(entry.name, distribution), entry.load)


def _add(plugin: Plugin, load: Callable[[], object]) -> None:
    _plugins.append(plugin)
    try:
        offered = _call_hooks(load())
    except (Exception, SystemExit) as error:
        plugin.report(f"not loaded: {type(error).__name__}: {error}")
        return
    owners = {(offer.kind, offer.name): other for other in _plugins for offer in other.offers}
    for offer in offered:
        if owner := owners.get((offer.kind, offer.name)):
            plugin.report(f'{offer.kind} "{offer.name}" is left out: "{owner.name}" has that name')
        else:
            owners[offer.kind, offer.name] = plugin
            plugin.offers.append(offer)


def _call_hooks(implementation: object) -> list[Offer]:
    """Collect one plugin's offers, with a manager of its own so that a fault stays its own."""
    manager = pluggy.PluginManager("pamkit")
    manager.add_hookspecs(hooks)
    manager.register(implementation)
    manager.check_pending()
    if not manager.get_hookcallers(implementation):
        raise TypeError("it has no function marked with pamkit.hooks.hookimpl")
    offered: list[Offer] = []
    for hook, kind in _HOOKS.items():
        for result in getattr(manager.hook, hook)():
            records = list(result) if hasattr(result, "__iter__") else [result]
            if not all(isinstance(record, kind) for record in records):
                raise TypeError(f"{hook} must return a list of pamkit.hooks.{kind.__name__}")
            offered += records
    return offered
