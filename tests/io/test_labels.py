import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tasks.io.graphs.labels import lookalikes, number_labels

LABELS = st.sampled_from(["0", "7", "007", "12345678", "123456789"]) | st.text("a0\0é", max_size=17)


@given(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=12))
def test_numbered_labels_spell_the_columns(rows):
    table = pd.DataFrame(rows, dtype="str")
    codes, labels = number_labels(table[0], table[1])
    assert labels.is_unique
    assert labels[codes].tolist() == [*table[0], *table[1]]


@pytest.mark.parametrize("twin", ["o'neil-li", "O'Neil-Li.", "O\u2019Neil-Li", "O'Neil\u2013Li"])
def test_a_name_typed_in_two_ways_is_pointed_out(twin):
    assert twin in lookalikes(pd.Index(["Chen", "O'Neil-Li", twin], dtype="str"))[0]
    assert not lookalikes(pd.Index(["Chen", twin], dtype="str"))
