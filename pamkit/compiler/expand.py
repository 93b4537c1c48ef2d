"""From a spec to its nodes and edges in flat arrays."""

from collections.abc import Mapping, Sequence

import numpy as np

from pamkit.compiler.checks import check_graph
from pamkit.compiler.dag import Dag
from pamkit.compiler.edges import connect
from pamkit.compiler.keys import Keys
from pamkit.compiler.nodes import Nodes, list_nodes
from pamkit.spec import Spec, limits
from pamkit.spec.mistakes import SpecKeyError


def expand(
    spec: Spec, labels: Sequence[str] | None = None, sizes: Mapping[str, int] | None = None
) -> Dag:
    """Expand the spec's patterns, check the graph, and give each node and edge its priors.

    `labels` are the corpus's distinct labels, for an observed level, and `sizes` the present
    number of nodes of each process level. One node stands in for either where it is not given.
    """
    with spec.origin.locating():
        nodes = list_nodes(spec, labels, sizes or {})
        edges = connect(spec, nodes)
        check_graph(spec, nodes, edges)

        keys = Keys(spec, nodes)
        inner = np.bincount(edges.parent, minlength=len(nodes.names)) > 0
        exits, gate = keys.exits_and_gates(inner)
        topics = np.where(inner, exits + keys.emitters(inner), 1)
        limits.check_limit(topics.sum(), limits.TOPICS, "topics", ("levels",))
        alpha, exit_alpha = keys.alphas(edges, (exits > 0) & (gate[:, 0] == 0))
        dag = Dag(
            levels=tuple(level.name for level in spec.levels),
            learn_alpha=np.array(["alpha" in level.learn for level in spec.levels]),
            learn_beta=np.array(["beta" in level.learn for level in spec.levels]),
            observed=np.array([level.observed for level in spec.levels]),
            names=nodes.names,
            level=nodes.level,
            topics=topics,
            beta=keys.read("beta", topics > 0, "no topic takes its prior from here"),
            exit_alpha=exit_alpha,
            gate=gate,
            parent=edges.parent,
            child=edges.child,
            alpha=alpha,
            level_prior=spec.level_distribution.prior if spec.level_distribution else None,
            seeds=keys.seeds(topics > 0),
        )
        _check_topic_ids(dag, nodes)
        return dag


def preview(spec: Spec) -> Dag | None:
    """Expand a spec without a corpus, unless a pattern needs the labels to say what it joins."""
    unknown = {level.name for level in spec.levels if level.needs_labels}
    for connection in spec.all_connections:
        if connection.pattern.type != "full" and unknown & {connection.parent, connection.child}:
            return None
    return expand(spec)


def _check_topic_ids(dag: Dag, nodes: Nodes) -> None:
    """A node named "a#1" must not stand beside a node "a" with several exits."""
    several = np.flatnonzero(dag.topics > 1).tolist()
    exits = {f"{dag.ids[node]}#{k + 1}" for node in several for k in range(dag.topics[node])}
    for node, node_id in enumerate(dag.ids if exits else ()):
        if node_id in exits:
            message = f"{node_id} is also the id of another node's exit. Rename it."
            raise SpecKeyError(nodes.path(node), message)
