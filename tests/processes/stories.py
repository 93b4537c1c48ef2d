"""Exact posteriors of the nonparametric models, by playing out every run of their stories.

A story gets `choose(weights)` and the documents' lengths, and returns each token's topic.
"""

import math
from collections import Counter, defaultdict

import numpy as np


def every_run(story, lengths):
    """Yield (probability, topics) by replaying the story with each sequence of choices."""
    pending = [[]]
    while pending:
        script, position, chance = pending.pop(), 0, 1.0

        def choose(weights, script=script):
            nonlocal position, chance
            if position == len(script):
                possible = [k for k, weight in enumerate(weights) if weight > 0]
                pending.extend([*script, k] for k in possible[1:])
                script.append(possible[0])
            chosen = script[position]
            position, chance = position + 1, chance * weights[chosen] / sum(weights)
            return chosen

        topics = story(choose, lengths)
        yield chance, topics


def posterior(story, documents, beta):
    """Return the chance that each two tokens share a topic, and that each is on each level.

    A topic is a tuple that begins with its level. A story returns None for a run that is excluded.
    """
    words, priors = [word for document in documents for word in document], defaultdict(float)
    for chance, topics in every_run(story, [*map(len, documents)]):
        if topics is not None:
            priors[tuple((topic[0], topics.index(topic)) for topic in topics)] += chance
    same = levels = total = 0
    for topics, weight in priors.items():
        seen = Counter()
        for topic, word in zip(topics, words, strict=True):
            weight *= (seen[topic, word] + beta) / (seen[topic] + beta * len(set(words)))
            seen.update([topic, (topic, word)])
        level, number = np.array(topics).T
        same, levels = (
            same + weight * (number[:, None] == number),
            levels + weight * np.eye(5)[level],
        )
        total += weight
    return same / total, levels / total


class Restaurant:
    def __init__(self, choose, concentration, discount=0.0, order=object):
        self.choose, self.concentration, self.discount, self.order = (
            choose,
            concentration,
            discount,
            order,
        )
        self.sizes, self.dishes = [], []

    def __call__(self):
        new = self.concentration + self.discount * len(self.sizes)
        table = self.choose([*(size - self.discount for size in self.sizes), new])
        if table == len(self.sizes):
            self.sizes.append(0)
            self.dishes.append(self.order())
        self.sizes[table] += 1
        return self.dishes[table]


def franchise(alpha, gamma, discount=0.0, top_discount=0.0):
    def story(choose, lengths):
        top, topics = Restaurant(choose, gamma, top_discount), []
        for length in lengths:
            room = Restaurant(choose, alpha, discount, top)
            topics += [(1, room()) for _ in range(length)]
        return topics

    return story


def _under_parents(choose, lengths, pick_parents, alpha, concentration, gamma, exit_alpha=0.0):
    """Sub-topics on three floors; a parent may also have a topic of its own."""
    top, topics = Restaurant(choose, gamma), []
    menus = defaultdict(lambda: Restaurant(choose, concentration, order=top))
    for length in lengths:
        parent_of, rooms, exits = pick_parents(), {}, Counter()
        for _ in range(length):
            parent = parent_of()
            room = rooms.setdefault(parent, Restaurant(choose, alpha, order=menus[parent]))
            if choose([alpha + sum(room.sizes), exit_alpha + exits[parent]]):
                exits[parent] += 1
                topics.append((1, parent))
            else:
                topics.append((2, room()))
    return topics


def np_pam(root_alpha, super_gamma, super_alpha, sub_concentration, sub_gamma):
    def story(choose, lengths):
        supers = Restaurant(choose, super_gamma)

        def parents():
            return Restaurant(choose, root_alpha, order=supers)

        return _under_parents(choose, lengths, parents, super_alpha, sub_concentration, sub_gamma)

    return story


def _urn(choose, alpha, size):
    weights = [alpha] * size

    def draw():
        chosen = choose(weights)
        weights[chosen] += 1
        return chosen

    return draw


def fixed_parents(root_alpha, exit_alpha, alpha, concentration, gamma):
    def story(choose, lengths):
        def parents():
            return _urn(choose, root_alpha, 2)

        return _under_parents(choose, lengths, parents, alpha, concentration, gamma, exit_alpha)

    return story


def nested_crp(depth, gamma, alpha):
    def story(choose, lengths):
        branches, topics = defaultdict(lambda: Restaurant(choose, gamma)), []
        for length in lengths:
            path, level = [None], _urn(choose, alpha, depth)
            while len(path) < depth:
                path.append(branches[path[-1]]())
            topics += [(k, path[k]) for k in (level() for _ in range(length))]
        return topics

    return story


def buffet_of_two(eta, delta, sigma, alpha):
    """Two documents have Poisson numbers of shared topics and of their own, here cut at eight."""
    shared = eta * (1 - sigma) / (1 + delta)

    def story(choose, lengths):
        sizes = [
            choose([rate**k / math.factorial(k) for k in range(9)])
            for rate in (eta - shared, eta - shared, shared)
        ]
        if not (sizes[0] + sizes[2] and sizes[1] + sizes[2]):
            return None
        used, topics = [], []
        for document, length in enumerate(lengths):
            counts = Counter()
            for _ in range(length):
                known = [topic for topic in used if topic[1] in (document, 2)]
                unused = [
                    sizes[kind] - sum(topic[1] == kind for topic in used) for kind in (document, 2)
                ]
                chosen = choose(
                    [*(alpha + counts[topic] for topic in known), *(alpha * n for n in unused)]
                )
                if chosen >= len(known):
                    used.append((1, (document, 2)[chosen - len(known)], len(used)))
                topics.append(known[chosen] if chosen < len(known) else used[-1])
                counts[topics[-1]] += 1
        return topics

    return story
