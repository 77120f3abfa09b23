"""Jensen-Shannon specificity of TFs in cell types (D'Alessio et al. 2015; Suo et al. 2018)."""

import numpy as np
import pandas as pd

from cotf import journal
from cotf.io.profiles import CellCounts, Profiles
from cotf.settings.safeguard import SpecificitySettings
from cotf.statistics import q_values

FEWEST_COUNTS = 5
FEWEST_CELLS = 3  # one or two can be doublets, or have the wrong label
LINK_FDR = 0.05  # a false link can decide a cover, so this is stricter than that of a call
# Where few TFs are expressed, one that is even everywhere would fill the ranks and cover all.
LEAST_ENRICHMENT = 1.2


def score_specificity(profiles: Profiles, settings: SpecificitySettings) -> pd.DataFrame:
    """(tfs, cell types): the specificity where the TF is well expressed, and NaN elsewhere."""
    levels = profiles.levels
    able = well_expressed(profiles, settings)
    able &= levels.ge(LEAST_ENRICHMENT * levels.mean(axis="columns"), axis="index")
    if profiles.cells:
        able &= _raised_in_many_cells(profiles.cells)
    unable = levels.index[~able.any(axis="columns")]
    journal.drop("TFs", "nowhere both well expressed and clearly above their own mean", unable)
    return jensen_shannon(levels).where(able)


def jensen_shannon(levels: pd.DataFrame) -> pd.DataFrame:
    """1 − √JSD, in bits, between a TF's distribution over cell types and one cell type alone.

    The divergence depends only on the share p of the TF's expression that lies in the cell type:
    JSD = 1 + (p log₂ p − (1 + p) log₂(1 + p)) / 2.
    """
    share = levels.div(levels.sum(axis="columns"), axis="index")
    own = share * np.log2(share.mask(share == 0, 1))
    divergence = 1 + (own - (1 + share) * np.log2(1 + share)) / 2
    return 1 - np.sqrt(divergence.clip(lower=0))


def _raised_in_many_cells(cells: CellCounts) -> pd.DataFrame:
    """Whether more of a type's cells have the TF above its mean than shuffled labels would give."""
    from scipy.stats import hypergeom  # slow to import, and only cells need it

    high = cells.high.to_numpy()
    in_all = high.sum(axis=1, keepdims=True)
    tf, cell_type = np.nonzero(high > in_all * cells.sizes / cells.sizes.sum())
    p = np.ones(high.shape)
    counted = high[tf, cell_type] - 1, cells.sizes.sum(), in_all[tf, 0], cells.sizes[cell_type]
    p[tf, cell_type] = hypergeom.sf(*counted)
    return (cells.high >= FEWEST_CELLS) & (q_values(p) < LINK_FDR)


def well_expressed(profiles: Profiles, settings: SpecificitySettings) -> pd.DataFrame:
    """The floor is relative, so it means the same for counts, TPM or a table of TFs alone."""
    levels = profiles.levels
    typical = levels.where(levels > 0).mean(axis="index")
    able = (levels > 0) & (levels >= settings.expression_floor * typical)
    if profiles.counts is not None:
        able &= profiles.counts >= FEWEST_COUNTS
    if profiles.detected is not None:
        able &= profiles.detected >= settings.min_detected
    return able
