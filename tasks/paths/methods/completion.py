"""Path relevance in networks completed with links drawn from the fitted model."""

from tasks.completion.ensemble import fit_ensemble, score
from tasks.paths.method import Evidence, Method, Ranker
from tasks.protocol.stages import stage


class Completion(Method):
    def plan(self, evidence: Evidence) -> Ranker:
        known = {"graph": evidence.graph, "missing": evidence.missing, "given": evidence.map}
        fitted = stage(fit_ensemble, seed=evidence.seed, **known).hold()
        return Ranker(fitted.costing(seconds=1 + evidence.links * 1e-4), score, seconds=2e-3)


CHOICE = Completion
