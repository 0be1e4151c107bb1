"""The memory of `paths`, and what a pair costs beside its 1,024-trial path relevance.

python -m tests.benchmarks.completion [GRAPH] [--directed] [--missing Q] [--pairs N]
"""

import resource

import numpy as np
import psutil

from tasks.api.graphs import remove_links
from tasks.api.paths import fit_paths
from tasks.paths.ranking import fit_method
from tasks.paths.trials import connected_core, draw_trials
from tasks.support.threads import limit_threads
from tests.benchmarks.relevance import arguments
from tests.benchmarks.timing import timed


def main():
    full, given = arguments(__doc__, "--missing", pairs=300)
    observed = remove_links(full, given.missing)
    pairs = np.random.default_rng(0).choice(connected_core(observed), (given.pairs, 2))
    labels = [tuple(full.labels[pair]) for pair in pairs]

    fit_method("completion", remove_links(full, 0.97), missing=0.5)(*pairs[0])  # loads the kernels
    before = psutil.Process().memory_info().rss
    finder, seconds = timed(fit_paths, observed, missing=given.missing)
    finder.answer(labels[:10])
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - before
    print(f"{full}, {given.missing:.0%} missing: fitted in {seconds:.1f} s")
    print(f"Peak memory grew by {added / observed.link_count:,.0f} bytes an observed link")
    whole, seen = draw_trials(full), draw_trials(observed)
    works = {
        "relevance, full graph": lambda: [whole.relevance(*pair)[0] for pair in pairs],
        "relevance, observed graph": lambda: [seen.relevance(*pair)[0] for pair in pairs],
        "completion, answer table": lambda: finder.answer(labels),
    }
    costs = {name: timed(work, repeats=2)[1] for name, work in works.items()}
    for name, cost in costs.items():
        ratio = cost / costs["relevance, full graph"]
        print(f"{name:<28}{cost / given.pairs * 1e3:7.2f} ms a pair {ratio:6.2f}x")


if __name__ == "__main__":
    with limit_threads(1):
        main()
