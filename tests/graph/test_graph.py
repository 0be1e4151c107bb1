import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.graph.graph import Graph, find_labels
from tasks.support.errors import InputError

LINKS = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7), st.integers(0, 9)), max_size=30)


@given(LINKS, st.booleans())
def test_from_links_equals_a_dictionary_of_smallest_weights(links, directed):
    expected = {}
    for a, b, weight in links:
        for arc in [(a, b)] if directed else [(a, b), (b, a)]:
            if a != b:
                expected[arc] = min(weight, expected.get(arc, weight))
    sources, targets, weights = ([link[part] for link in links] for part in range(3))
    graph = Graph.from_links(8, sources, targets, weights=weights, directed=directed)
    arcs = zip(np.repeat(range(8), graph.degrees), graph.indices, strict=True)
    assert list(zip(arcs, graph.weights, strict=True)) == sorted(expected.items())


def test_small_integer_types_do_not_overflow():
    ends = np.array([99_998, 99_999], np.int32)
    assert Graph.from_links(100_000, ends[:1], ends[1:]).neighbours(99_999).tolist() == [99_998]


def test_numbers_and_accents_find_their_labels_in_either_spelling():
    assert find_labels([701, "Jose\u0301", "x"], pd.Index(["José", "701"])).tolist() == [1, 0, -1]
    assert find_labels(["701", 7], pd.Index([7, 701])).tolist() == [1, 0]


def test_an_unknown_label_is_offered_a_close_one():
    graph = Graph.from_links(pd.Index(["TP53", "MDM2"]), [0], [1])
    with pytest.raises(InputError, match="Did you mean 'TP53'"):
        graph.positions(["tp53"])


def test_a_mask_of_zeros_and_ones_keeps_the_links_that_it_marks():
    path = Graph.from_links(6, range(5), range(1, 6))
    assert path.keep_links(np.array([0, 0, 1, 0, 1])).links()[0].tolist() == [2, 4]
    assert path.keep_links(np.array([0, 1])).links()[0].tolist() == [0, 1]
