"""The order of a training's steps, and how the fitting of nodes is dealt among steps that run side by side."""

import heapq
from collections.abc import Iterable, Sequence
from enum import IntEnum

from geostore.methods.tree.nodes import Branch

_CHEAPEST_BATCH, _MOST_BATCHES = 120_000, 16


class Stage(IntEnum):
    """Only a large full training has the stages from COUNT to PLAN_NODES. Otherwise PLAN does their work."""

    PLAN = 0
    COUNT = 1
    VOCABULARY = 2
    TRIM = 3
    PLAN_NODES = 4
    FIT = 5
    EXAMINE = 6
    ASSEMBLE = 7


def cost_of(branches: Iterable[Branch]) -> int:
    return sum(branch.cost for branch in branches)


def batches_for(branches: Sequence[Branch]) -> int:
    """Each batch reads the whole corpus, so a little work is not worth dividing."""
    return min(cost_of(branches) // _CHEAPEST_BATCH + 1, _MOST_BATCHES, len(branches))


def deal_branches(branches: Sequence[Branch], count: int) -> list[list[Branch]]:
    """Batches of about equal cost: each branch, the costliest first, joins the cheapest batch so far."""
    batches: list[list[Branch]] = [[] for _ in range(count)]
    costs = [(0, i) for i in range(count)]
    for branch in sorted(branches, key=lambda branch: -branch.cost):
        cost, i = costs[0]
        batches[i].append(branch)
        heapq.heapreplace(costs, (cost + branch.cost, i))
    return batches
