"""Whether genes lie closer to their geodesic than chance would put them."""

import numpy as np
import pandas as pd

from tasks.geometry.maps import HyperbolicMap
from tasks.pathways.geodesic import fit_geodesic
from tasks.pathways.null_sets import degree_bands, degree_matched, equally_clustered
from tasks.support.randomness import stream

# Hundreds of fits need a coarser search than one. The genes get the same, so the test stays fair.
_ANCHORS = 60


def alignment_tests(
    network_map: HyperbolicMap, degrees: np.ndarray, genes: np.ndarray, nulls: int, seed: int
) -> pd.DataFrame:
    """`null, rms, null_rms, p_value`: the genes' fit beside that of `nulls` random sets."""

    def rms(members: np.ndarray) -> float:
        return fit_geodesic(network_map.r[members], network_map.theta[members], _ANCHORS).rms

    genes = genes[network_map.placed[genes]]
    bands, rng, own = degree_bands(degrees, network_map.placed), stream(seed, "nulls"), rms(genes)
    kinds = {
        "degree-matched": degree_matched(bands, genes, nulls, rng),
        "equally clustered": equally_clustered(network_map, bands, genes, nulls, rng),
    }
    rows = []
    for kind, sets in kinds.items():
        fits = np.array([rms(members) for members in sets])
        as_good = np.sum(fits <= own * (1 + 1e-9) + 1e-9)
        rows.append((kind, own, fits.mean(), (1 + as_good) / (1 + nulls)))
    return pd.DataFrame(rows, columns=["null", "rms", "null_rms", "p_value"])
