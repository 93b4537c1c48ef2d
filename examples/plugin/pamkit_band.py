"""Super-topics in a ring, each sharing sub-topics with its neighbours only."""

from pydantic import Field

from pamkit.hooks import Metric, Options, Pattern, Preset, Size, hookimpl


class Band(Options):
    reach: Size = Field(2, description="How many parents each child has.")


class Banded(Band):
    super_topics: Size = Field(8, description="Nodes of the middle level.")
    sub_topics: Size = Field(24, description="Nodes of the bottom level.")


def band(parents, children, options):
    """Each child belongs to a few neighbouring parents."""
    for child in range(children):
        for step in range(min(options.reach, parents)):
            yield (child * parents // children + step) % parents, child


def banded(options):
    """hPAM2 whose super-topics share sub-topics with their neighbours only."""
    pattern = {"type": "band", "reach": options.reach}
    return {
        "levels": [
            {"name": "root", "size": 1, "exits": 1},
            {"name": "super", "size": options.super_topics, "exits": 1},
            {"name": "sub", "size": options.sub_topics},
        ],
        "connections": [
            {"from": "root", "to": "super"},
            {"from": "super", "to": "sub", "pattern": pattern},
        ],
    }


def overlap(context, options):
    """The share of the tokens that reach their leaf through another than its main parent."""
    graph = context.model.graph
    leaves = [node for node, children in graph.out_degree if not children]
    shares = [[share for *_, share in graph.in_edges(leaf, "share")] for leaf in leaves]
    return sum(sum(each) - max(each) for each in shares)


@hookimpl
def pamkit_patterns():
    return [Pattern("band", Band, band)]


@hookimpl
def pamkit_presets():
    return [Preset("banded", Banded, banded)]


@hookimpl
def pamkit_metrics():
    return [Metric("overlap", Options, overlap)]
