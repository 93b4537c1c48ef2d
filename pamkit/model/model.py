"""The `Model`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from pamkit.arrays import Array, Floats
from pamkit.corpus import Encoder, Preprocessing
from pamkit.engine.process import processes_of
from pamkit.engine.proportions import Proportions
from pamkit.engine.streams import generator_of, key_of
from pamkit.engine.threads import thread_count, whole_number
from pamkit.errors import PamkitError
from pamkit.files import PathLike
from pamkit.model import storage
from pamkit.model.frozen import Frozen
from pamkit.model.hierarchy import Hierarchy, level_index
from pamkit.model.parts import Documents, Parameters, Run, branch_nodes
from pamkit.model.topics import Lexicon, Node, Topic
from pamkit.model.views import Views
from pamkit.progress import notices
from pamkit.spec import Spec

if TYPE_CHECKING:
    import networkx as nx

TRANSFORM_SWEEPS = 32


class Model(Views):
    """A fitted model. It holds no document text."""

    def __init__(
        self,
        parameters: Parameters,
        vocabulary: Sequence[str],
        preprocessing: Preprocessing,
        documents: Documents,
        run: Run,
        names: Mapping[str, str] | None = None,
    ) -> None:
        """Use `pamkit.fit`, `Chain.model` or `pamkit.load` instead."""
        self.parameters, self.documents, self.run = parameters, documents, run
        self.vocabulary, self.preprocessing = vocabulary, preprocessing
        self.names = dict(names or {})
        self.lexicon = Lexicon(vocabulary, parameters.counts, parameters.seeds, parameters.beta)
        self.hierarchy = Hierarchy(parameters, self.lexicon, self.names)

    def _parts(self) -> storage.Parts:
        return (
            self.parameters,
            self.vocabulary,
            self.preprocessing,
            self.documents,
            self.run,
            self.names,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, self._parts()

    def __repr__(self) -> str:
        dag = self.parameters.dag
        sizes = " x ".join(map(str, np.bincount(dag.level)[1:]))
        counts = f"{len(self.documents.ids):,} documents, {len(self.vocabulary):,} words"
        return (
            f"<Model {self.run.preset or 'of a spec'}, {sizes}: {counts}, {self.run.sweeps} sweeps>"
        )

    @property
    def levels(self) -> tuple[str, ...]:
        """The levels' names, from the top."""
        return self.parameters.dag.levels

    @property
    def topics(self) -> list[Topic]:
        """Every distribution over words, ordered by level and then node."""
        return list(self.hierarchy.topics)

    def nodes(self, level: str | None = None) -> list[Node]:
        """Return every node, or one level's in the order of the columns of `doc_nodes`."""
        return self.hierarchy.nodes[slice(None) if level is None else self._nodes_of(level)]

    def node(self, id: str) -> Node:
        """Return the node with an id such as "super/3", or with a display name."""
        return self.hierarchy.node(id)

    def rename(self, names: Mapping[str, str]) -> None:
        """Give nodes display names, by id. Ids stay as they are; an empty name removes one."""
        for id, name in {self.node(id).id: str(name) for id, name in names.items()}.items():
            self.names.pop(id, None)
            if name.strip():
                self.names[id] = name.strip()

    @cached_property
    def spec(self) -> Spec:
        """The spec that was fitted. This needs any plugin that it names."""
        return Spec.from_dict(self.run.spec)

    @property
    def trace(self) -> dict[str, Array]:
        """Columns by name: `sweep`, the joint `log_likelihood`, and priors such as `beta:sub`."""
        return self.run.trace

    @property
    def graph(self) -> "nx.DiGraph[str]":
        """The nodes by id. An edge has its learned `alpha`, the chance (`weight`) that this gives
        a token at the parent of taking it, and the `share` of all training tokens that did."""
        return self.hierarchy.graph()

    @cached_property
    def topic_word(self) -> Floats:
        """(topics, vocabulary); rows sum to 1."""
        return self.lexicon.topic_word()

    @cached_property
    def doc_topic(self) -> Floats:
        """(documents, topics): who emitted the words of each input document. Rows sum to 1."""
        shares = self.documents.topics.astype(np.float64)
        shares /= shares.sum(axis=1, keepdims=True)
        return shares

    def doc_nodes(self, level: str) -> Floats:
        """Return (documents, nodes): the share that passes through each of a level's nodes."""
        dag, documents = self.parameters.dag, self.documents
        nodes, branches = np.arange(len(dag.names))[self._nodes_of(level)], branch_nodes(dag)
        shares = np.ones((len(documents.ids), len(nodes)))
        stored, leaves = np.isin(nodes, branches), dag.is_leaf[nodes]
        shares[:, leaves] = documents.topics[:, np.searchsorted(dag.topic_node, nodes[leaves])]
        shares[:, stored] = documents.branches[:, np.searchsorted(branches, nodes[stored])]
        sums = shares.sum(axis=1, keepdims=True)
        shares /= np.where(abs(sums - 1) < 1e-6, sums, 1)  # undo the rounding to float32
        return shares

    def _nodes_of(self, level: str) -> slice:
        return self.parameters.dag.nodes_of(level_index(self.levels, level))

    @cached_property
    def encoder(self) -> Encoder:
        """What applies the model's preprocessing and vocabulary to new documents."""
        return Encoder(self.vocabulary, self.preprocessing)

    @cached_property
    def _frozen(self) -> Frozen:
        learned = any("process" in level for level in self.run.spec["levels"])
        return Frozen(
            self.parameters, len(self.vocabulary), processes_of(self.spec) if learned else []
        )

    def transform(
        self,
        new: Any,
        level: str | None = None,
        threads: int | None = None,
        *,
        sweeps: int = TRANSFORM_SWEEPS,
        seed: int = 0,
    ) -> Floats:
        """Return new documents' proportions: as `doc_topic`, or with a level as `doc_nodes`.

        `new` is a `Corpus`, texts, word lists or a dataframe. A document's result does not depend
        on the others; one without known words gets the prior.
        """
        return self.infer(new, [level], threads, sweeps=sweeps, seed=seed)[0]

    def infer(
        self,
        new: Any,
        levels: Sequence[str | None],
        threads: int | None = None,
        *,
        sweeps: int = TRANSFORM_SWEEPS,
        seed: int = 0,
    ) -> list[Floats]:
        """Return what `transform` would for each of several levels, from one set of samples."""
        wanted = [None if level is None else self._nodes_of(level) for level in levels]
        sweeps, key = (
            whole_number(sweeps, "sweeps", 1),
            key_of(whole_number(seed, "seed", 0), "new"),
        )
        corpus = self.encoder.encode(new)
        if corpus is not new and corpus.summary.unknown_tokens:
            log = notices.warning if corpus.summary.unknown_share > 0.5 else notices.info
            log(f"{corpus.summary.unknown_share:.1%} of the tokens are words that the model lacks.")
        sizes = [len(self.parameters.beta) if s is None else s.stop - s.start for s in wanted]
        results = [np.empty((len(corpus), size)) for size in sizes]

        def receive(rows: slice, batch: Proportions) -> None:
            for result, nodes in zip(results, wanted, strict=True):
                result[rows] = batch.topics if nodes is None else batch.nodes[:, nodes]

        self._frozen.infer(
            corpus.words, corpus.offsets, sweeps, key, thread_count(threads), receive
        )
        return results

    def draw_proportions(self, count: int, seed: int = 0) -> Floats:
        """Return (count, topics): the proportions of new documents, drawn from the model."""
        if count < 1:
            raise PamkitError("count must be at least 1")
        rng, rows = generator_of(seed, "draws"), 1 + 1_000_000 // len(self.parameters.alpha)
        sizes = [min(rows, count - done) for done in range(0, count, rows)]
        return np.vstack([self._frozen.draw(size, rng).topics for size in sizes])

    def evaluate(self, held_out: Any = None, metrics: Any = None, **options: Any) -> Any:
        """Score the model; see `pamkit.evaluate`."""
        from pamkit.evaluation import evaluate

        return evaluate(self, held_out, metrics, **options)

    def save(self, path: PathLike) -> None:
        """Write the model to a file, atomically."""
        storage.write_model(path, self._parts())


def load(path: PathLike) -> Model:
    """Read a saved model. No code in the file is run, and every array is checked."""
    return Model(*storage.read_model(path))
