"""From a spec and a corpus to a state whose tokens have no paths yet."""

from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import psutil

from pamkit.compiler.dag import Dag
from pamkit.compiler.expand import expand
from pamkit.compiler.lower import Layout, lower
from pamkit.corpus import Corpus
from pamkit.engine import documents, priors, words
from pamkit.engine.openings import OpenEdges, label_nodes
from pamkit.engine.process import LevelProcess
from pamkit.engine.state import State
from pamkit.engine.workspace import default_lockstep
from pamkit.errors import CorpusError, PamkitError
from pamkit.kernel.lanes import LANES
from pamkit.model.parts import branch_nodes
from pamkit.progress import notices
from pamkit.spec import Spec

MAX_TOKENS = 2_000_000_000


def memory_needed(dag: Dag, layout: Layout, corpus: Corpus, threads: int) -> int:
    """Estimate the bytes that a fit takes, beyond the corpus."""
    net, tokens, size = layout.net, len(corpus.words), len(corpus.vocabulary)
    nonzero = min(tokens, size * net.width)
    counts = 8 * (nonzero + LANES * size) if net.shape.sparse else 4 * size * net.width
    scratch = 4 * threads * default_lockstep(net) * (net.slots + 8 * len(net.reach))
    results = 4 * (len(dag.topic_node) + len(branch_nodes(dag)))
    per_document = 100 + max(results, 800)  # the start's points are gone before the results come
    return (
        4 * tokens * (1 + net.shape.stored)
        + counts
        + 8 * nonzero
        + scratch
        + len(corpus) * per_document
    )


def check_memory(needed: int) -> None:
    """Refuse work that would need more bytes than are free."""
    if needed > 100e6 and needed > (free := psutil.virtual_memory().available):
        raise PamkitError(
            f"this needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
            "Use fewer topics, documents or words."
        )


def blank_state(
    spec: Spec,
    corpus: Corpus,
    processes: Sequence[LevelProcess],
    clustered: bool = False,
    threads: int = 1,
    sizes: Mapping[str, int] | None = None,
) -> State:
    """Compile the spec for the corpus. `sizes` overrides the first sizes of learned levels."""
    tokens = len(corpus.words)
    if not 0 < tokens <= MAX_TOKENS:
        raise CorpusError(
            f"a fit needs from 1 to {MAX_TOKENS:,} tokens; the corpus has {tokens:,}."
        )
    sizes = sizes or {
        spec.levels[level].name: max(2, process.first_size(level, len(corpus), tokens))
        for process in processes
        for level in process.levels
    }
    sampled = reduce(lambda arranged, process: process.arrange(arranged), processes, spec)
    dag = expand(
        sampled, sorted({label for label in corpus.labels or () if label is not None}), sizes
    )
    layout = lower(dag, sparse=not processes and len(dag.topic_node) >= words.SPARSE_FROM)
    check_memory(memory_needed(dag, layout, corpus, threads))

    seeding = words.Seeding.of(dag, corpus.vocabulary)
    if seeding.missing:
        notices.warning(f"Seed words that are not in the vocabulary: {', '.join(seeding.missing)}.")
    open_edges = OpenEdges.everywhere(layout.choices)
    if dag.observed.any():
        nodes = label_nodes(dag, corpus.labels, len(corpus))
        open_edges = OpenEdges.by_label(dag, layout.choices, nodes)
    state = State(
        spec=sampled,
        dag=dag,
        layout=layout,
        alpha=priors.first_alpha(dag, layout.choices, clustered),
        beta=priors.first_beta(dag, clustered),
        shares=priors.mean_shares(dag, layout.arcs),
        seeds=seeding.entries,
        counts=words.empty_counts(
            layout.net, np.zeros(len(corpus.vocabulary), "i8"), seeding.entries
        ),
        tokens=documents.sorted_tokens(corpus.words, corpus.offsets, layout.net.shape.stored),
        open_edges=open_edges,
        serial=np.full(len(dag.names), -1),
    )
    state.publish()
    return state
