"""A plain answer to whether a network is geometric."""

from tasks.support.statistics import Estimate

FEWEST_TESTS = 30
# Bounds on the geometry score, whose 95% interval must clear them.
CLEAR = 0.25
SOME = 0.1
# Wide, since angles fitted to a graph inflate the clustering even of the model's own graphs.
CLUSTERING_FACTOR = 4.0
CLUSTERING_SLACK = 0.02


def judge(
    score: Estimate,
    clustering: float,
    model_clustering: float,
    measure: str = "clustering",
    subject: str = "The map",
) -> tuple[str, str]:
    """The verdict, and the reason for it in a few sentences."""
    if score.n < FEWEST_TESTS or not score.low <= score.high:
        return "undecided", (
            f"A verdict needs {FEWEST_TESTS} links that can be hidden without cutting their ends "
            f"apart, and unlinked pairs to set against them; there are {score.n}. The network "
            "is too small, too like a tree, or all but complete."
        )
    found = _stated(score)
    triangles = f"mean {measure} {clustering:.2f} against the model's {model_clustering:.2f}"
    less, more = sorted([clustering, model_clustering])
    alike = more <= CLUSTERING_FACTOR * less + CLUSTERING_SLACK
    if score.low > CLEAR and alike:
        return "geometric", (
            f"{subject} finds hidden links clearly better than degrees alone ({found}). The "
            f"network has {triangles}."
        )
    if score.low > CLEAR:
        return "partly geometric", (
            f"{subject} finds hidden links clearly better than degrees alone ({found}), but the "
            f"map's samples do not resemble the network ({triangles}). Trust its rankings more "
            "than its probabilities."
        )
    if score.low > SOME:
        return "partly geometric", (
            f"{subject} finds hidden links somewhat better than degrees alone ({found}). Check "
            "what you read from it against a ranking by degree."
        )
    if score.high < CLEAR:
        return "not geometric", (
            f"{subject} finds hidden links little or no better than degrees alone ({found}). "
            "Do not read meaning into its angles."
        )
    return "undecided", f"The network has too few links to tell ({found})."


def judge_given(
    own: Estimate, fresh: Estimate, clustering: float, model_clustering: float, measure: str
) -> tuple[str, str]:
    """The verdict on a given map, which has to pass two tests.

    `own` is its score on links that it may have seen. `fresh` is a new embedding's on hidden
    links, and says whether the network has any geometry for a map to hold.
    """
    verdict, reason = judge(fresh, clustering, model_clustering, measure, "A new embedding")
    if own.n < FEWEST_TESTS or not own.low <= own.high:
        return "undecided", f"Too few links join the given map's nodes to test it: {own.n}."
    found = f"than degrees alone, on links that it may have seen ({_stated(own)})"
    if own.low > CLEAR:
        return verdict, f"The given map does clearly better {found}. {reason}"
    network = "The network could not be tested with hidden links."
    if fresh.n >= FEWEST_TESTS and fresh.low <= fresh.high:
        network = f"A new embedding, on hidden links, has {_stated(fresh)}."
    if own.low > SOME:
        partly = "partly geometric" if verdict == "geometric" else verdict
        return partly, f"The given map does only somewhat better {found}. {network}"
    if own.high < CLEAR:
        return "not geometric", f"The given map fails: it is little or no better {found}. {network}"
    return "undecided", f"There are too few links to tell if the given map does better {found}."


def _stated(score: Estimate) -> str:
    return f"geometry score {score.mean:.2f}, 95% interval {score.low:.2f} to {score.high:.2f}"
