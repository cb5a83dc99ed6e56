"""Finds the cycles of a directed graph, for the checks on includes and on calls."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

# Each edge (from, to) with an example of what makes it: an include, or a symbol.
Edges = dict[tuple[str, str], str]


def cycles(edges: Edges) -> Iterator[str]:
    """Describes cycles until taking one edge out of each leaves none."""
    left = dict(sorted(edges.items()))
    while True:
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for source, target in left:
            sorter.add(target, source)
        try:
            sorter.prepare()
            return
        except CycleError as error:
            nodes = error.args[1]
        steps = list(zip(nodes, nodes[1:], strict=False))
        yield "".join(f"\n  {a} -> {b} ({left[a, b]})" for a, b in steps)
        del left[steps[-1]]
