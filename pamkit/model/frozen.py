"""A fitted model's topics, laid out for the kernel and applied to new documents."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from pamkit.arrays import Floats, Ints
from pamkit.compiler.dag import Dag
from pamkit.compiler.lower import Layout, lower
from pamkit.engine import documents, priors, words
from pamkit.engine.inference import Averager, Plan, each_batch
from pamkit.engine.openings import OpenEdges
from pamkit.engine.process import LevelProcess
from pamkit.engine.proportions import Plumbing, Proportions
from pamkit.engine.state import State
from pamkit.errors import ModelFileError
from pamkit.model.parts import Parameters

RESTARTS = 4
WARM_UP = (1.0, 0.3, 0.1)
"""What is added to the alphas of edges into inner nodes, in the first sweeps of a restart."""


def tree_proportions(dag: Dag, topics: Floats) -> Proportions:
    """Add the nodes' shares, for a tree: each is the sum of the topics in its branch."""
    nodes = np.zeros((len(dag.names), len(topics)))
    np.add.at(nodes, dag.topic_node, topics.T)
    for edge in np.argsort(-dag.level[dag.child], kind="stable"):
        nodes[dag.parent[edge]] += nodes[dag.child[edge]]
    return Proportions(topics, nodes.T)


class Frozen:
    """Made once for a model, so that no later cost grows with the vocabulary."""

    def __init__(self, parameters: Parameters, size: int, processes: list[LevelProcess]) -> None:
        dag, self.processes = parameters.dag, processes
        layout = lower(dag, sparse=not processes and len(dag.topic_node) >= words.SPARSE_FROM)
        listed = np.bincount(parameters.counts.word, minlength=size)
        counts = words.empty_counts(layout.net, listed, parameters.seeds)
        words.import_counts(layout.net, counts, parameters.counts)
        self.state = State(
            spec=None,
            dag=dag,
            layout=layout,
            alpha=parameters.alpha.copy(),
            beta=parameters.beta,
            shares=priors.mean_shares(dag, layout.arcs, parameters.outlet_tokens),
            seeds=parameters.seeds,
            counts=counts,
            tokens=documents.sorted_tokens(np.zeros(0, "i4"), np.zeros(1, "i8"), 1),
            open_edges=OpenEdges.everywhere(layout.choices),
            serial=np.zeros(len(dag.names), np.int64),
            memory=parameters.memory,
        )
        self._alpha = parameters.alpha
        try:
            for process in processes:
                process.check(self.state)
        except (ValueError, KeyError) as error:
            raise ModelFileError(f"the model's learned levels are damaged: {error}") from error
        for process in processes:
            process.freeze(self.state)
        self.state.publish()
        self.plumbing = Plumbing(self.state)

    @cached_property
    def prior(self) -> Proportions:
        """The proportions of a document without words."""
        return self.plumbing.of_weights(self._alpha[None])

    @cached_property
    def _warm_up(self) -> list[Layout]:
        """Priors under which a document's tokens first spread over the branches that suit them.

        Under the learned ones, the first few tokens would choose a branch for all the rest.
        """
        state, choices = self.state, self.state.choices
        raised = (choices.urn >= 0) & (choices.next_urn >= 0)
        if not raised.any():
            return []
        return [
            state.with_priors(state.alpha + raised * extra, state.shares).layout
            for extra in WARM_UP
        ]

    def infer(
        self,
        word_ids: Ints,
        offsets: Ints,
        sweeps: int,
        key: int,
        threads: int,
        receive: Callable[[slice, Proportions], None],
    ) -> None:
        """Pass `receive` the proportions of each batch of documents."""
        tokens = documents.sorted_tokens(word_ids, offsets, self.state.layout.net.shape.stored)
        restarts = max(1, min(RESTARTS, sweeps // 8))
        burn_in = sweeps // restarts // 2
        plan = Plan(restarts, burn_in, sweeps // restarts - burn_in, self._warm_up)
        averager = Averager(self.state, plan, key, self.plumbing, self.processes)

        def infer_batch(batch: State) -> Proportions:
            batch.tokens = batch.tokens._replace(keys=documents.content_keys(batch.tokens))
            own = (process.infer(batch, sweeps, key) for process in self.processes)
            topics = next((found for found in own if found is not None), None)
            result = averager(batch) if topics is None else tree_proportions(batch.dag, topics)
            for shares, prior in zip(result, self.prior, strict=True):
                shares[batch.lengths == 0] = prior
            return result

        each_batch(replace(self.state, tokens=tokens), infer_batch, receive, threads)

    def draw(self, count: int, rng: np.random.Generator) -> Proportions:
        """Draw the proportions of new documents from the model."""
        weights = priors.drawn_weights(
            self.state.choices, np.tile(self.state.alpha, (count, 1)), rng
        )
        for process in self.processes:
            process.draw_documents(self.state, weights, rng)
        return self.plumbing.of_weights(weights)
