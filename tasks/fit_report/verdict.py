"""A plain answer to whether a network is geometric."""

from tasks.support.statistics import Estimate

FEWEST_TESTS = 30
# Bounds on the geometry score, whose 95% interval must clear them.
CLEAR = 0.25
SOME = 0.1
# Wide, since angles fitted to a graph inflate the clustering even of the model's own graphs.
CLUSTERING_FACTOR = 4.0
CLUSTERING_SLACK = 0.02


def judge(score: Estimate, clustering: float, model_clustering: float) -> tuple[str, str]:
    """The verdict, and the reason for it in a few sentences."""
    if score.n < FEWEST_TESTS or not score.low <= score.high:
        return "undecided", (
            f"A verdict needs {FEWEST_TESTS} links that can be hidden without cutting their ends "
            f"apart, and unlinked pairs to set against them; there are {score.n}. The network "
            "is too small, too like a tree, or all but complete."
        )
    found = f"geometry score {score.mean:.2f}, 95% interval {score.low:.2f} to {score.high:.2f}"
    triangles = f"mean clustering {clustering:.2f} against the model's {model_clustering:.2f}"
    less, more = sorted([clustering, model_clustering])
    alike = more <= CLUSTERING_FACTOR * less + CLUSTERING_SLACK
    if score.low > CLEAR and alike:
        return "geometric", (
            f"The map finds hidden links clearly better than degrees alone ({found}). The "
            f"network has {triangles}."
        )
    if score.low > CLEAR:
        return "partly geometric", (
            f"The map finds hidden links clearly better than degrees alone ({found}), but its "
            f"samples do not resemble the network ({triangles}). Trust its rankings more than "
            "its probabilities."
        )
    if score.low > SOME:
        return "partly geometric", (
            f"The map finds hidden links somewhat better than degrees alone ({found}). Check "
            "what you read from it against a ranking by degree."
        )
    if score.high < CLEAR:
        return "not geometric", (
            f"The map finds hidden links little or no better than degrees alone ({found}). "
            "Do not read meaning into its angles."
        )
    return "undecided", f"The network has too few links to tell ({found})."
