import numpy as np
import pytest

from tasks.api.backbone import backbone
from tasks.graph.backbone import backbone_curve
from tasks.graph.graph import Graph
from tasks.support.errors import InputError


def flows(seed, directed=True):
    random = np.random.default_rng(seed)
    size, (sources, targets) = random.lognormal(0, 1, 30), random.integers(0, 30, (2, 400))
    weights = np.floor(3 * size[sources] * size[targets])
    return Graph.from_links(31, sources, targets, weights=weights, directed=directed)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_curve_equals_deleting_links_one_weight_at_a_time(seed, directed):
    graph = flows(seed, directed)
    weights, links = graph.link_weights(), np.array(graph.links())
    steps = sorted(set(weights) - {0})
    left = np.array([((weights >= w).sum(), len(np.unique(links[:, weights >= w]))) for w in steps])
    shares = left / left[0]
    assert backbone_curve(graph)[["link_share", "node_share"]].to_numpy() == pytest.approx(shares)
    kept = backbone(graph).graph
    assert kept.link_weights().min() == steps[np.argmax(shares[:, 1] - shares[:, 0])]
    assert (kept.node_count, kept.directed) == (31, directed)


def test_a_threshold_or_a_share_overrides_the_curve():
    graph = Graph.from_links(6, [0] * 5, [1, 2, 3, 4, 5], weights=[1, 2, 3, 3, 5])
    assert list(backbone(graph, threshold=2.5).graph.link_weights()) == [3, 3, 5]
    assert list(backbone(graph, share=0.2).graph.link_weights()) == [5]
    assert list(backbone(graph, share=0.4).graph.link_weights()) == [3, 3, 5]


def test_equal_weights_keep_every_link():
    assert backbone(Graph.from_links(3, [0, 1], [1, 2], weights=[2, 2])).graph.link_count == 2


@pytest.mark.parametrize(
    ("weights", "message"), [(None, "needs weights"), ([-1], "-1"), ([0], "above 0")]
)
def test_unusable_weights_are_refused(weights, message):
    with pytest.raises(InputError, match=message):
        backbone(Graph.from_links(2, [0], [1], weights=weights))
