"""How good each embedder's maps are, beside plain predictors of links and `predict`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self, get_args

import pandas as pd
from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from tasks.figures.tables import varied_keys
from tasks.geometry.held_out import split_between
from tasks.paths.ranking import choose_method
from tasks.protocol.stages import Stage, stage
from tasks.protocol.study import Output, Picture, Results, Study, Summary, Term, first_line
from tasks.studies import plain_report
from tasks.studies.graph_stages import GraphOptions
from tasks.studies.links import stages
from tasks.studies.links.embedders import FLAT_METHODS, Contender, Flat, Function, Ours, Ready
from tasks.studies.links.given_splits import SplitOption
from tasks.studies.links.program import Program
from tasks.support.input_file import InputFile
from tasks.support.options import Rate, key_error, known_name

Measure = Literal["held-out", "reconstruction", "mapping-accuracy", "greedy-routing", "coordinates"]
_PREDICTORS = {
    "degree": "The product of the two nodes' degrees.",
    "resource-allocation": "Common neighbours, each weighted by one over its degree.",
    "three-step": "Walks of three steps, which count less if they pass through hubs.",
    "predict": "The command `predict`: a model that is learnt from degrees and walks.",
    "predict-no-maps": "The same model without the maps that it makes of large graphs.",
    "predict-no-share": "The same model, but not told the share of links that is missing.",
}
_MEASURES = (
    Term("auc", "The chance that a hidden link scores above an unlinked pair.", "higher"),
    Term("average_precision", "The mean precision at each hidden link's rank.", "higher"),
    Term("top_precision", "The share of hidden links among those listed first.", "higher"),
    Term("calibration_error", "How far stated probabilities are from coming true.", "lower"),
    Term("reconstruction", "How well nearness on the map picks a node's neighbours.", "higher"),
    Term("mapping_accuracy", "The rank correlation of distance with hops.", "higher"),
    Term("greedy_success", "How often hopping towards the target reaches it.", "higher"),
    Term("greedy_stretch", "Such a route's length over that of the shortest.", "lower"),
    Term("community_nmi", "How well clusters on the map match the given groups.", "higher"),
    Term("community_accuracy", "How often the nearest nodes tell a node's group.", "higher"),
    Term("distance_correlation", "The rank correlation with the true distances.", "higher"),
    Term("placed", "The share of nodes that have a place on the map."),
)


def choose_contender(given: Any, info: ValidationInfo) -> Contender:
    if isinstance(given, Contender):
        return given
    if (own := Function.from_written(given, info)) is not None:
        return own
    block = dict(given) if isinstance(given, Mapping) else {"name": given}
    if "command" in block or "map" in block:
        return (Program if "command" in block else Ready).from_block(block, info)
    name = known_name(block.pop("name", "hyperbolic"), ["hyperbolic", *FLAT_METHODS], "embedder")
    if name == "hyperbolic":
        return Ours.from_block(block, info)
    ours = {key: block.pop(key) for key in ("label", "space") if key in block}
    return Flat.from_block(ours | {"method": choose_method(block | {"name": name}, info)}, info)


ContenderOption = Annotated[
    SerializeAsAny[Contender],
    BeforeValidator(choose_contender),
    WithJsonSchema({"type": ["string", "object"]}),
]


def _attribute_or_file(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, str) and "." not in given:
        return given
    return InputFile.model_validate(given, context=info.context)


class EmbeddingQuality(GraphOptions):
    embedders: tuple[ContenderOption, ...] = Field(("hyperbolic",), validate_default=True)
    """Names, `module:function`, or blocks with `name`, `command` or `map`."""
    baselines: tuple[stages.Baseline, ...] = ("degree", "resource-allocation", "predict")
    """Predictors of hidden links that make no map to judge."""
    missing: Rate = 0.1
    """The share of links hidden. With 0, maps are of the whole graph."""
    split: SplitOption | None = None
    """Given test pairs: a MATLAB file, or `{hidden: FILE, unlinked: FILE}`."""
    unlinked_ratio: PositiveFloat = 1
    """Random unlinked pairs for each hidden link, unless the split gives its own."""
    measures: tuple[Measure, ...] = get_args(Measure)
    top: Annotated[PositiveInt, Field(le=1_000_000)] | None = None
    """Also list this many missing links by each method, and count the hidden ones among them."""
    communities: Annotated[InputFile | str, BeforeValidator(_attribute_or_file)] | None = None
    """A node attribute, or a file of `node, group`."""
    coordinates: InputFile | None = None
    """The true map, unless the graph is generated and so has its own."""
    pairs: Annotated[int, Field(ge=2)] = 2000
    """For routing and for correlations of distances."""
    nodes: PositiveInt = 500
    """For reconstruction."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.embedder is not None:
            raise key_error("embedder", "list it under 'embedders'.")
        damage = {"missing", "loss", "spurious", "rewire", "observed"} & self.model_fields_set
        if self.split is not None and damage:
            raise key_error("split", f"it says which links are hidden: leave out {min(damage)!r}.")
        for name, times in Counter(map(str, [*self.embedders, *self.baselines])).items():
            if times > 1:
                raise key_error(
                    "embedders", f"{name!r} is listed twice. Give each its own 'label'."
                )
        ready = any(isinstance(each, Ready) for each in self.embedders)
        if ready and self.hides_links and self.split is None and self.observed is None:
            raise key_error(
                "embedders",
                "a ready map has seen the links that would be hidden at random. Give the 'split' "
                "or the 'observed' graph that it was made from, or set 'missing: 0'.",
            )
        if not self.embedders and not self.tested_baselines:
            raise key_error("embedders", "there is nothing to measure. List one, or hide links.")
        return self

    @property
    def hides_links(self) -> bool:
        own_loss = not isinstance(self.loss, str)
        return bool(self.missing) or self.observed is not None or own_loss

    @property
    def tested_baselines(self) -> tuple[stages.Baseline, ...]:
        return (
            self.baselines if self.hides_links and ("held-out" in self.measures or self.top) else ()
        )

    def split_stage(self) -> Stage:
        drawing = {"ratio": self.unlinked_ratio, "seed": self.seed_for("unlinked")}
        if self.split is None:
            return stage(
                split_between, full=self.full_stage(), seen=self.observed_stage(), **drawing
            )
        files = self.split.files(self.replicate)
        return stage(stages.load_split, graph=self.full_stage(), **files, **drawing)


def outputs(case: EmbeddingQuality) -> Iterator[Output]:
    full, split, links = case.full_stage(), case.split_stage(), case.observed_links
    fit_seed, seed = case.seed_for("methods"), case.seed_for("measures")
    candidates = groups = truth = None
    if case.top and case.hides_links:
        candidates = stage(stages.candidates_of, split=split, top=case.top, seed=seed)
        candidates = candidates.costing(seconds=0.5 + links * 1e-5, memory=1e8 + links * 1500)
    if case.communities is not None:
        groups = stage(stages.load_groups, graph=full, communities=case.communities)
    if "coordinates" in case.measures:
        truth = stage(stages.load_truth, graph=full, file=case.coordinates)
    test = {"split": split, "wanted": case.measures, "candidates": candidates, "top": case.top}
    sizes = {"pairs": case.pairs, "nodes": case.nodes, "groups": groups, "truth": truth}
    judging = 0.5 + links * 6e-6 * max(len(case.measures), 1)

    def rows(method: object, fitted: Stage, judged: Stage) -> Iterator[Output]:
        columns = {"method": str(method)}
        yield Output(judged.costing(seconds=judging), columns=columns, charged=[fitted])
        yield Output(stage(stages.costs, fitted=fitted), "costs", columns)

    for embedder in case.embedders:
        fitted = stage(stages.embed, split=split, embedder=embedder, seed=fit_seed)
        fitted = fitted.costing(seconds=embedder.seconds(links), memory=links * 1000).keep(
            links * 50
        )
        judged = stage(stages.judge_map, fitted=fitted, seed=seed, **test, **sizes)
        yield from rows(embedder, fitted, judged)
    for baseline in case.tested_baselines:
        fitted = stage(stages.fit_baseline, split=split, baseline=baseline, seed=fit_seed)
        if baseline.startswith("predict"):
            fitted = fitted.costing(seconds=4 + links * 1.5e-4, memory=1e8 + links * 1500)
        judged = stage(stages.judge_baseline, fitted=fitted, baseline=baseline, seed=seed, **test)
        yield from rows(baseline, fitted, judged)


def glossary(case: EmbeddingQuality) -> Iterator[Term]:
    for embedder in case.embedders:
        meaning = first_line(getattr(embedder, "function", type(embedder)))
        yield Term(str(embedder), meaning or "An embedder of your own.")
    for name in case.tested_baselines:
        yield Term(name, _PREDICTORS[name], baseline=not name.startswith("predict"))
    yield from _MEASURES


def present(results: Results) -> Iterator[Summary | Picture]:
    summary = results.summary.dropna(subset="mean")
    # Where each graph has one split, a column for the split says nothing more.
    if "split" in summary and "split" not in varied_keys(summary):
        summary = summary.drop(columns="split")
    yield from plain_report.means_tables(summary)
    yield from plain_report.usual_pictures(results, summary)
    keys = [key for key in (*results.swept, "method") if key in summary]
    spent: pd.DataFrame = results.tables["costs"].dropna(subset="cpu_seconds")
    if len(spent):
        means = spent.groupby(keys, sort=False, dropna=False)[["cpu_seconds", "memory_mb"]].mean()
        yield Summary("The mean cost of a fit, which varies from run to run", means.reset_index())


STUDY = Study(
    "How good are an embedder's maps?", EmbeddingQuality, outputs, present, glossary=glossary
)
