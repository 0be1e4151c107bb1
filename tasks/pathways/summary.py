"""A pathway's findings in words."""

from collections.abc import Iterator

import pandas as pd

from tasks.pathways.enrichment import leading_terms
from tasks.pathways.findings import Findings

_NAMED = 12
_STATUSES = {
    "matched": "matched",
    "letter case": "matched in another letter case",
    "alias": "matched by alias",
    "synonym": "matched by alias, but only as synonyms",
    "repeated": "repeated",
    "lost in filtering": "lost in filtering (off the map, but used by the walk)",
    "ambiguous": "ambiguous, and not used",
    "date": "turned into dates by a spreadsheet, and not used (retype them as text)",
    "absent": "absent from the network",
}
_QUESTIONS = {
    "degree-matched": "Closer than chance?",
    "equally clustered": "More aligned than a mere cluster?",
}


def summary(result: Findings) -> str:
    return "\n".join([*_account_for(result.genes), *_describe(result)])


def _account_for(genes: pd.DataFrame) -> Iterator[str]:
    yield f"Of {len(genes):,} gene{'s' * (len(genes) > 1)}:"
    for status, wording in _STATUSES.items():
        rows = genes[genes["status"] == status]
        if len(rows):
            names = rows["gene"]
            if status in ("synonym", "ambiguous"):
                node = rows["node"].fillna(rows["options"])
                meant = rows.get("symbol", node).fillna(node)
                names = names + " (" + meant + ")"
            listed = ", ".join(names[:_NAMED]) + ", ..." * (len(rows) > _NAMED)
            yield (
                f"  {len(rows):,} {wording}" + f": {listed}" * (status not in ("matched", "alias"))
            )


def _describe(result: Findings) -> Iterator[str]:
    if result.candidates.empty:
        yield (
            "There are no candidates: the genes are connected to no other gene. If the network "
            "was exported for these genes alone, take a whole one, such as STRING's protein.links."
        )
    if result.geodesic is None:
        yield "Fewer than 3 genes are on the map, so they have no geodesic."
    else:
        yield f"The genes lie {result.geodesic.rms:.2f} from their geodesic (root mean square)."
    for test in [] if result.alignment is None else result.alignment.itertuples():
        answer = f"p = {test.p_value:.3g}; {test.null} sets lie {test.null_rms:.2f} from theirs"
        yield f"  {_QUESTIONS[test.null]} {answer}"
    if result.branches is not None and len(result.branches):
        counts = ", ".join(f"{kind} {a}:{b}" for kind, a, b, _ in result.branches.to_numpy())
        yield f"Classes on branches A:B are {counts}; p = {result.branches['p_value'][0]:.3g}."
    if result.enrichment is not None:
        leading = leading_terms(result.enrichment)
        yield f"Clusters of terms that are enriched among the candidates: {len(leading)}."
        for term in leading.head(6).itertuples():
            yield f"  {term.cluster}: {term.term} ({term.overlap} genes, FDR {term.fdr:.2g})"
