import pickle

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from tasks.support.learner import Forest, fit_learner

RNG = np.random.default_rng(0)
ROWS = np.column_stack([RNG.normal(size=(3000, 3)), np.full(3000, np.nan)])
LABELS = RNG.logistic(size=3000) < 2 * ROWS[:, 0]


def test_it_learns_the_odds_and_keeps_to_a_direction():
    forest = Forest.of(fit_learner(ROWS, LABELS, seed=2**62, directions=[1, 0, 0, 0], trees=40))
    assert np.corrcoef(forest.log_odds(ROWS), ROWS[:, 0])[0, 1] > 0.95
    line = np.linspace([-2, 0, 0, 0], [2, 0, 0, 0], 50)
    assert (np.diff(forest.log_odds(line)) >= 0).all()
    assert len(forest.log_odds(ROWS[:0])) == 0


def test_the_result_depends_on_the_seed_and_not_on_threads_or_pickling():
    def odds(seed, threads):
        with threadpool_limits(threads):
            forest = Forest.of(fit_learner(ROWS, LABELS, seed=seed, trees=10))
            return pickle.loads(pickle.dumps(forest)).log_odds(ROWS).tolist()

    assert odds(1, 1) == odds(1, 4) != odds(2, 1)


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="both classes"):
        fit_learner(ROWS, np.ones(len(ROWS)), seed=0)
