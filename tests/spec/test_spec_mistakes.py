"""Each mistake is reported at its own line, with what to do about it."""

import time

import pytest

from pamkit import Spec
from pamkit.errors import SpecError
from pamkit.hooks import Options, Process

LINKS = ["from: root, to: super", "from: super, to: sub"]
DISTRIBUTION = "level_distribution: {prior: 1}"


def text(root="size: 1", middle="size: 2", leaf="size: 3", links=(), end=""):
    """Levels stand on lines 2 to 4, and connections from line 6."""
    lines = ["levels:", f"- {{name: root, {root}}}", f"- {{name: super, {middle}}}"]
    lines += [f"- {{name: sub, {leaf}}}", *["connections:"] * bool(links)]
    return "\n".join([*lines, *(f"- {{{link}}}" for link in links), end])


def explicit(edges, parent="super", child="sub"):
    return f"from: {parent}, to: {child}, pattern: {{type: explicit, edges: {edges}}}"


VALUES = [
    (text(leaf="sise: 3"), 4, 'unknown key "sise". Did you mean "size"?'),
    (text(leaf="size:3"), 4, "with a colon and a space"),
    (text(leaf="size: 1,000"), 4, "without commas"),
    (text(leaf="size: 3, beta: 0,5"), 4, "without commas"),
    (text(leaf="size: 2.5"), 4, '"size" must be a whole number, not 2.5'),
    (text(leaf="size: true"), 4, '"size" must be a number, not true'),
    (text(leaf="size: 0"), 4, "at least 1"),
    (text(root="alpha: 0"), 2, "at least 1e-12"),
    (text(root="alpha: 1e13"), 2, "at most 1e+12"),
    (text(root="alpha: .nan"), 2, "finite"),
    (text(root="learn: [alhpa]"), 2, 'Did you mean "alpha"?'),
    (text(root="exits: 1, gate: {stop: 1}"), 2, '"go" is missing'),
    (text(leaf="nodes: [a, 2019]"), 4, "Put it in quotes"),
    (text(leaf="nodes: [a, a]"), 4, 'already a node named "a"'),
    (text().replace("sub", "super"), 4, 'already a level named "super"'),
    (text().replace("sub", "a/b"), 4, "free of /"),
    ("preset: hpam22", 1, 'Did you mean "hpam2"?'),
    ("preset: pam\noptions:\n  subtopics: 3", 3, 'Did you mean "sub_topics"?'),
    ("preset: pam\nsub_topics: 3", 2, 'Put options under "options"'),
]
LEVELS = [
    ("levels: [{name: root}]", 1, "at least one level below"),
    (text(root="size: 2"), 2, "the first level is the root"),
    (text(root="process: toy"), 2, "the first level is the root"),
    (text(leaf="beta: 1"), 4, 'needs one of "size"'),
    (text(leaf="size: 1, nodes: [a]"), 4, 'Remove "size"'),
    (text(leaf="size: 1, observed: true"), 4, 'Remove "size"'),
    (text(leaf="size: 1, process: toy"), 4, 'Remove "size"'),
    (text(middle="observed: true", leaf="observed: true"), 4, "only one level"),
    (text(root="emits: true"), 2, "needs a level_distribution"),
    (text(root="exits: 1", end=DISTRIBUTION), 2, "cannot be combined"),
    (text(leaf="process: toy", end=DISTRIBUTION), 4, "cannot be combined"),
    (text(leaf="process: tyo"), 4, 'unknown process "tyo"'),
    (text(middle="process: toy"), 3, 'process "toy": it must be the last level'),
    (text(root="exits: 2, gate: {stop: 1, go: 1}"), 2, 'a gate needs "exits: 1"'),
    (text(middle="exits: 2, nodes: [a, 'a#2']"), 3, "another node's exit"),
]
UNREAD = [
    (text(middle="size: 2, beta: 1"), 3, 'nothing reads "beta"'),
    (text(leaf="size: 2, alpha: 1"), 4, 'nothing reads "alpha"'),
    (text(leaf="size: 2, exits: 2"), 4, 'nothing reads "exits"'),
    (text(leaf="size: 2, seed_weight: 2"), 4, 'nothing reads "seed_weight"'),
    (text(leaf="beta: 1, nodes: [{name: a, beta: 2}]"), 4, '"beta" on level "sub"'),
    (text(leaf="nodes: [{name: a, alpha: 2}]"), 4, '"alpha" on node "a"'),
    (text(root="exit_alpha: 1"), 2, 'nothing reads "exit_alpha"'),
    (text(root="exits: 1, exit_alpha: 1, gate: {stop: 1, go: 1}"), 2, 'reads "exit_alpha"'),
    (text(middle="nodes: [{name: a, seeds: [x]}]"), 3, "super/a has no topic"),
    (text(middle="size: 2, alpha: 1", leaf="process: toy"), 3, "a process owns"),
    (text(leaf="process: toy", links=[LINKS[0], LINKS[1] + ", alpha: 1"]), 7, "owns these"),
    (text(root="alpha: 1", links=[LINKS[0] + ", alpha: 1", LINKS[1]]), 2, 'reads "alpha"'),
    (
        text(root="nodes: [{name: a, alpha: 1}]", links=[LINKS[0] + ", alpha: 1", LINKS[1]]),
        6,
        "own",
    ),
    (text(end=DISTRIBUTION), 5, 'nothing reads "level_distribution"'),
]
EDGES = [
    (text(links=[LINKS[0], "from: super, to: subs"]), 7, 'level "subs". Did you mean "sub"?'),
    (text(links=[LINKS[0], LINKS[1] + ", pattern: ful"]), 7, 'Did you mean "full"?'),
    (text(links=LINKS[:1]), 4, "sub/0 cannot be reached from the root (nor can 2 more)"),
    (text(links=[*LINKS, LINKS[1]]), 8, "super/0 -> sub/0 is given twice"),
    (text(links=[*LINKS, "from: sub, to: root"]), 8, "the first level is the root"),
    (text(links=[*LINKS, "from: sub, to: sub"]), 8, "is a cycle"),
    (text(links=[*LINKS, explicit("[[2, 1]]", "sub", "super")]), 8, "sub/2 -> super/1"),
    (text(links=[*LINKS, explicit("[[2, 2]]", "sub")]), 8, "cycle: sub/2 -> sub/2"),
    (text(links=[LINKS[0], explicit("[[0, 0],\n [0, 3]]")]), 8, "run from 0 to 2"),
    (text(links=[LINKS[0], explicit("[[-1, 0]]")]), 7, "run from 0 to 1"),
    (text(links=[LINKS[0], explicit(f"[[0, {10**30}]]")]), 7, "run from 0 to 2"),
    (text(links=[LINKS[0], explicit("[[0, 1, 2]]")]), 7, "an edge is [parent, child]"),
    (text(links=[LINKS[0], explicit("[]")]), 7, "gives no edges"),
    (text(leaf="nodes: [cats]", links=[LINKS[0], explicit("[[0, cat]]")]), 7, 'mean "cats"?'),
    (text(leaf="nodes: ['9']", links=[LINKS[0], explicit("[[0, 9]]")]), 7, "in quotes"),
    (text(leaf="size: 1", links=[LINKS[0], LINKS[1] + ", pattern: private_public"]), 7, "least 2"),
    (text(leaf="process: toy", links=[LINKS[0], explicit("[[0, 0]]")]), 7, "must be full"),
]


def last_level_only(spec, index):
    if index != len(spec.levels) - 1:
        raise SpecError("it must be the last level.")


@pytest.mark.parametrize(("content", "line", "message"), VALUES + LEVELS + UNREAD + EDGES)
def test_mistake(refusal, offer, content, line, message):
    offer(processes=[Process("toy", Options, object, last_level_only)])
    found = refusal(content)
    assert found.startswith(f"model.yaml:{line}: ")
    assert message in found


def test_a_dict_is_pointed_at_by_its_keys():
    with pytest.raises(SpecError, match=r'^levels\[1\]\.alpha: nothing reads "alpha"'):
        Spec.from_dict({"levels": [{"name": "root"}, {"name": "a", "size": 2, "alpha": 1}]})


def test_specs_beyond_the_limits_are_refused_at_once(refusal):
    chain = explicit([[k, k + 1] for k in range(39)], "sub")
    wide = "".join(f"- {{name: a{k}, size: 60, emits: true}}\n" for k in range(30))
    tall = "".join(f"- {{name: a{k}, size: 1}}\n" for k in range(33))
    started = time.process_time()
    assert "too many nodes" in refusal(text(leaf=f"size: {10**30}"))
    assert "too many topics" in refusal(text(root=f"exits: {10**30}"))
    assert "too many topics" in refusal(text(middle="size: 5000, exits: 5"))
    assert "too many edges" in refusal(text(middle="size: 9000", leaf="size: 9000"))
    assert "nodes on one path" in refusal(text(leaf="size: 40", links=[*LINKS, chain]))
    assert "root-to-leaf paths" in refusal(f"levels:\n- {{name: root}}\n{wide}{DISTRIBUTION}")
    assert "at most 32" in refusal(f"levels:\n{tall}")
    assert time.process_time() - started < 2
