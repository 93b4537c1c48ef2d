"""`evaluate`: running the metrics that plugins offer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pamkit import registry
from pamkit.engine.threads import thread_count, whole_number
from pamkit.errors import PamkitError
from pamkit.evaluation.context import Context, UnavailableError, encoded
from pamkit.hooks import Metric, Options
from pamkit.model import Model
from pamkit.progress import notices
from pamkit.spec.mistakes import SpecKeyError, calling, shown, validate

Metrics = str | Iterable[str] | Mapping[str, Mapping[str, Any] | None] | None


@dataclass(frozen=True)
class Chosen:
    """A metric with its options. One that was not asked for by name may be passed over."""

    metric: Metric
    options: Options
    required: bool


def choose(metrics: Metrics) -> list[Chosen]:
    """Look up the metrics and check their options; None stands for all that are installed."""
    if metrics is None:
        return [
            Chosen(metric, metric.options(), required=False)
            for metric in registry.offers(Metric).values()
            if not any(field.is_required() for field in metric.options.model_fields.values())
        ]
    names = [metrics] if isinstance(metrics, str) or not isinstance(metrics, Iterable) else metrics
    chosen = []
    for position, name in enumerate(names):
        path = ("metrics", name if isinstance(metrics, Mapping) else position)
        if not isinstance(name, str):
            raise SpecKeyError(path, f"a metric is given by its name, not by {shown(name)}.")
        with calling("metrics", path):
            metric = registry.find(Metric, name)
        options = metrics[name] if isinstance(metrics, Mapping) else None
        chosen.append(Chosen(metric, validate(metric.options, options or {}, path), required=True))
    return chosen


def score(context: Context, chosen: Iterable[Chosen]) -> dict[str, float]:
    """Run metrics. The part "super" of a metric's result is named "metric:super"."""
    scores: dict[str, float] = {}
    for each in chosen:
        name = each.metric.name
        try:
            result = each.metric.function(context, each.options)
            parts = result if isinstance(result, Mapping) else {"": result}
            scores |= {f"{name}:{part}" if part else name: float(parts[part]) for part in parts}
        except UnavailableError as error:
            if each.required:
                raise UnavailableError(f'metric "{name}" {error}.') from None
        except Exception as error:
            problem = f'metric "{name}" failed: {type(error).__name__}: {error}'
            if each.required:
                raise PamkitError(problem) from error
            notices.warning(problem)
    return scores


def evaluate(
    model: Model,
    held_out: Any = None,
    metrics: Metrics = None,
    *,
    reference: Any = None,
    truth: Model | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> dict[str, float]:
    """Return a model's scores by name.

    Args:
        held_out: Documents that it was not fitted to: a `Corpus`, texts, word lists or a dataframe.
        metrics: Names, or a mapping from names to options. By default, every installed metric
            that has the inputs that it needs.
        reference: Documents in which to count words for coherence, in place of `held_out`.
        truth: The model that `pamkit.simulate` returned with the corpus.
    """
    if not isinstance(model, Model) or not isinstance(truth, Model | None):
        raise PamkitError("the model and the truth come from pamkit.fit, load or simulate")
    chosen, seed = choose(metrics), whole_number(seed, "seed", 0)
    held_out, reference = (
        None if given is None else encoded(model, given) for given in (held_out, reference)
    )
    if held_out is not None:
        if held_out.fingerprint == model.run.corpus:
            notices.warning("These are the training documents, so held-out scores are too good.")
        elif held_out.summary.unknown_share > 0.5:
            share = held_out.summary.unknown_share
            notices.warning(f"{share:.1%} of the tokens are unknown to the model and not scored.")
    return score(Context(model, seed, thread_count(threads), held_out, reference, truth), chosen)
