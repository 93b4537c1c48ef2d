"""The built-in metrics. Each imports what it needs when it runs, so that listing them is quick."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from pydantic import Field

from pamkit.hooks import Metric, Options, Size, hookimpl

if TYPE_CHECKING:
    from pamkit import Corpus, Model
    from pamkit.evaluation import Context

Scores = dict[str, float]


class Completion(Options):
    sweeps: Size = Field(32, description="Sweeps over the observed half of each document.")


class Empirical(Options):
    samples: Size = Field(1000, description="Documents' proportions drawn from the model.")


class Information(Options):
    whole_documents: bool = Field(
        False, description="Count tokens that skip a level with the rest of their document."
    )


class TopWords(Options):
    words: int = Field(10, ge=2, description="Top words of each node or topic.")


def _unavailable(reason: str) -> Exception:
    from pamkit.evaluation import UnavailableError

    return UnavailableError(reason)


def _with_words(corpus: "Corpus") -> "Corpus":
    if not len(corpus.words):
        raise _unavailable("needs documents with words that the model knows")
    return corpus


def completion_perplexity(context: "Context", options: Completion) -> float:
    """Perplexity of half of each held-out document, given the other half. Lower is better."""
    from math import exp

    from pamkit.evaluation import complete_documents

    likelihoods, lengths = complete_documents(
        context.model, _with_words(context.held_out), options.sweeps, context.seed, context.threads
    )
    return exp(-likelihoods.sum() / lengths.sum())


def empirical_likelihood(context: "Context", options: Empirical) -> Scores:
    """Log-likelihood of the held-out documents under proportions drawn from the model."""
    from pamkit.evaluation import empirical_likelihoods

    corpus = _with_words(context.held_out)
    total = empirical_likelihoods(context.model, corpus, options.samples, context.seed).sum()
    return {"": total, "per_token": total / len(corpus.words)}


def joint_likelihood(context: "Context", options: Options) -> Scores:
    """Log-likelihood of the training words and their paths, at the last sweep."""
    trace = context.model.trace.get("log_likelihood")
    if trace is None:
        raise _unavailable("needs a model that was fitted")
    return {"": trace[-1], "per_token": trace[-1] / context.model.documents.lengths.sum()}


def mutual_information(context: "Context", options: Information) -> Scores:
    """Bits that a training token's node at each level tells about its document's label."""
    model = context.model
    shares = map(model.doc_nodes, _levels(model, model.documents.labels))
    return _information(model, shares, model.documents.lengths, model.documents.labels, options)


def held_out_mutual_information(context: "Context", options: Information) -> Scores:
    """As mutual_information, for labelled held-out documents."""
    model, corpus = context.model, _with_words(context.held_out)
    shares = model.infer(corpus, _levels(model, corpus.labels), context.threads, seed=context.seed)
    lengths = corpus.offsets[1:] - corpus.offsets[:-1]
    return _information(model, shares, lengths, corpus.labels, options)


def _levels(model: "Model", labels: Sequence[str | None] | None) -> Sequence[str]:
    if not any(labels or ()):
        raise _unavailable("needs documents with labels")
    if not model.levels[1:]:
        raise _unavailable("needs a level below the root")
    return model.levels[1:]


def _information(
    model: "Model", by_level: Iterable[Any], lengths: Any, labels: Any, options: Information
) -> Scores:
    """The plain score is that of the top branches, whatever a model calls their level."""
    from pamkit import evaluation

    scores = {}
    for level, shares in zip(model.levels[1:], by_level, strict=True):
        if options.whole_documents:
            shares = shares / shares.sum(axis=1, keepdims=True).clip(min=1e-300)
        scores[level] = evaluation.mutual_information(shares, lengths, labels)
    return {"": scores[model.levels[1]], **scores}


def coherence(context: "Context", options: TopWords) -> Scores:
    """Mean NPMI of the nodes' top words, over the nodes below the root and at each level."""
    from pamkit.evaluation import node_coherence

    scores = node_coherence(context.model, _with_words(context.reference), options.words)
    return _level_means(context.model, scores)


def diversity(context: "Context", options: TopWords) -> float:
    """The share of distinct words among all topics' top words."""
    listed = [word for topic in context.model.topics for word in topic.top_words(options.words)]
    return len(set(listed)) / len(listed)


def recovery(context: "Context", options: Options) -> Scores:
    """Mean similarity of each true node to its match, or 0 without one, for a simulated corpus."""
    from pamkit.evaluation import align, edge_overlap

    truth = context.truth
    alignment = align(truth, context.model)
    return _level_means(truth, alignment.similarity) | {
        "edges": edge_overlap(truth, context.model, alignment),
        "extra_nodes": len(alignment.unmatched[1]),
    }


def _level_means(model: "Model", by_node: Scores) -> Scores:
    """The plain score is the mean over every node below the root."""
    groups = {"": model.nodes()[1:] or model.nodes()}
    groups |= {level: model.nodes(level) for level in model.levels}
    return {
        name: fmean(by_node.get(node.id, 0) for node in group)
        for name, group in groups.items()
        if group
    }


def nodes(context: "Context", options: Options) -> Scores:
    """How many nodes there are below the root, and at each level."""
    sizes = {level: len(context.model.nodes(level)) for level in context.model.levels[1:]}
    return {"": sum(sizes.values()), **sizes}


def coverage(context: "Context", options: Options) -> Scores:
    """The share of the held-out tokens that the model knows. Only those are scored."""
    summary = context.held_out.summary
    return {
        "": 1 - summary.unknown_share if summary.tokens else 0,
        "known_tokens": summary.tokens,
        "unknown_tokens": summary.unknown_tokens,
        "empty_documents": summary.empty_documents,
    }


@hookimpl
def pamkit_metrics() -> list[Metric]:
    return [
        Metric("completion_perplexity", Completion, completion_perplexity),
        Metric("empirical_likelihood", Empirical, empirical_likelihood),
        Metric("joint_likelihood", Options, joint_likelihood),
        Metric("mutual_information", Information, mutual_information),
        Metric("held_out_mutual_information", Information, held_out_mutual_information),
        Metric("coherence", TopWords, coherence),
        Metric("diversity", TopWords, diversity),
        Metric("recovery", Options, recovery),
        Metric("nodes", Options, nodes),
        Metric("coverage", Options, coverage),
    ]
