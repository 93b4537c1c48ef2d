"""What a chain records of itself as it goes."""

from collections.abc import Sequence

import numpy as np

from pamkit.arrays import Ints
from pamkit.engine.process import LevelProcess
from pamkit.engine.state import State
from pamkit.engine.tally import Tally, WordTally, log_words
from pamkit.sampling import learning


def trace_row(
    state: State,
    processes: Sequence[LevelProcess],
    tally: Tally,
    word_tally: WordTally,
    arc_tokens: Ints,
) -> dict[str, float]:
    """Return the joint log-likelihood, each level's mean priors, and what the processes learn."""
    dag, choices = state.dag, state.choices
    joint = log_words(state, word_tally) + learning.log_outlets(state, arc_tokens)
    joint += sum(process.log_prior(state) for process in processes)
    if not any(process.own_step for process in processes):
        joint += learning.log_paths(state, tally)
    row = {"log_likelihood": joint}

    ordinary = choices.urn >= 0
    for process in processes:
        for level in process.levels:
            edges = state.edges_into(level)
            ordinary[edges] = False
            row[f"nodes:{dag.levels[level]}"] = int(np.sum(state.serial[dag.nodes_of(level)] >= 0))
            if process.ties_alpha:
                row[f"alpha:{dag.levels[level]}"] = state.alpha[edges[0, 0]]
    for level, name in enumerate(dag.levels):
        alpha = state.alpha[ordinary & (dag.level[choices.node] == level)]
        beta = state.beta[dag.level[dag.topic_node] == level]
        row |= {
            f"{key}:{name}": v.mean() for key, v in (("alpha", alpha), ("beta", beta)) if len(v)
        }
    row |= {name: values.item() for name, values in state.memory.shared.items() if values.size == 1}
    return {name: float(value) for name, value in row.items()}
