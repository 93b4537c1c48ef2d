"""Any networkx DAG, written as levels and connections."""

from collections import defaultdict
from typing import Any

import networkx as nx

from pamkit.errors import SpecError
from pamkit.spec import limits
from pamkit.spec.mistakes import shown
from pamkit.spec.parts import Node


def graph_to_dict(graph: "nx.DiGraph[Any]", exits: int) -> dict[str, Any]:
    """Return the data of the spec that `Spec.from_graph` describes."""
    generations = _generations(graph)
    common_root = len(generations[0]) > 1
    levels: list[dict[str, Any]] = [{"name": "root", "size": 1}] if common_root else []
    depth: dict[Any, int] = {}
    for members in generations:
        depth |= dict.fromkeys(members, len(levels))
        name = f"level{len(levels)}" if levels else "root"
        levels.append({"name": name, "nodes": [_node(graph, member) for member in members]})
    for level in levels[:-1] if exits else ():
        level["exits"] = exits

    groups: dict[tuple[int, int, Any], list[list[str]]] = defaultdict(list)
    for parent, child, attributes in graph.edges(data=True):
        group = depth[parent], depth[child], attributes.get("alpha")
        groups[group].append([str(parent), str(child)])
    connections: list[dict[str, Any]] = [{"from": "root", "to": "level1"}] if common_root else []
    for (upper, lower, alpha), edges in sorted(groups.items(), key=lambda group: group[0][:2]):
        connection = {"from": levels[upper]["name"], "to": levels[lower]["name"], "alpha": alpha}
        if len(edges) != len(levels[upper]["nodes"]) * len(levels[lower]["nodes"]):
            connection["pattern"] = {"type": "explicit", "edges": edges}
        connections.append(connection)
    return {"levels": levels, "connections": connections}


def _generations(graph: "nx.DiGraph[Any]") -> list[list[Any]]:
    """Group the nodes by their longest distance from a root, keeping the graph's own order."""
    if not isinstance(graph, nx.DiGraph) or graph.is_multigraph():
        raise SpecError(f"from_graph needs a networkx.DiGraph, not a {type(graph).__name__}.")
    if not 2 <= len(graph) <= limits.NODES:
        raise SpecError(f"a graph needs 2 to {limits.NODES:,} nodes; this has {len(graph):,}.")
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [shown(edge[0]) for edge in nx.find_cycle(graph)]
        raise SpecError(f"the graph has a cycle: {' -> '.join([*cycle, cycle[0]])}.")
    order = {node: index for index, node in enumerate(graph)}
    return [sorted(nodes, key=order.__getitem__) for nodes in nx.topological_generations(graph)]


def _node(graph: "nx.DiGraph[Any]", node: Any) -> dict[str, Any]:
    keys = {key: value for key, value in graph.nodes[node].items() if key in Node.model_fields}
    return keys | {"name": str(node)}
