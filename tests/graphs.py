"""Seeded random specs, shared by the tests."""

import numpy as np

from pamkit import Spec


def random_spec(seed, wide=False):
    """Return a DAG of 2 to 5 levels, with skip edges, early leaves, exits, gates or emitters."""
    rng = np.random.default_rng(seed)

    def prior():
        return round(float(rng.uniform(0.2, 1.5)), 2)

    sizes = [1, *rng.integers(2, 4, rng.integers(1, 3 if wide else 5)).tolist()]
    if wide:
        sizes[rng.integers(1, len(sizes))] = int(rng.integers(17, 36))
    edges = set()
    for level in range(1, len(sizes)):
        for node in range(sizes[level]):
            edges.add((level - 1, int(rng.integers(sizes[level - 1])), level, node))
            for _ in range(rng.integers(3)):
                above = int(rng.integers(level))
                edges.add((above, int(rng.integers(sizes[above])), level, node))

    emitting = rng.random() < 0.35
    levels = []
    for level, size in enumerate(sizes):
        nodes = []
        for node in range(size):
            keys = {"name": f"n{node}"}
            if not any(edge[:2] == (level, node) for edge in edges):
                keys["beta"] = prior()
            else:
                keys["alpha"] = prior()
                if emitting and (level == 0 or rng.random() < 0.7):
                    keys |= {"emits": True, "beta": prior()}
                elif not emitting and (exits := int(rng.integers(3))):
                    keys |= {"exits": exits, "beta": prior()}
                    if exits == 1 and rng.random() < 0.4:
                        keys["gate"] = {"stop": prior(), "go": prior()}
            nodes.append(keys)
        levels.append({"name": f"level{level}", "nodes": nodes})
    connections = [
        {
            "from": f"level{above}",
            "to": f"level{below}",
            "pattern": {
                "type": "explicit",
                "edges": sorted([e[1], e[3]] for e in edges if (e[0], e[2]) == (above, below)),
            },
        }
        for above, below in sorted({(edge[0], edge[2]) for edge in edges})
    ]
    shared = {"level_distribution": {"prior": prior()}} if emitting else {}
    return Spec.from_dict({"levels": levels, "connections": connections} | shared)
