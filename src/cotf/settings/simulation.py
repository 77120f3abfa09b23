"""Settings of the simulator."""

from dataclasses import dataclass

from cotf.settings import Seeded, setting


def _share(default: float, help: str) -> float:
    return setting(default, help, low=0, high=1)


@dataclass(frozen=True, kw_only=True)
class SimulationSettings(Seeded):
    n_cells: int = setting(2000, "Cells or samples.", low=50)
    n_tfs: int = setting(200, "TFs.", low=12)
    n_targets: int = setting(60, "Target genes.", low=1)
    n_other_genes: int = setting(400, "Genes that only follow the cell state.", low=0)
    peaks_per_gene: int = setting(12, "Peaks linked to each target.", low=1)
    tfs_per_peak: int = setting(17, "TFs with a site in each peak.", low=2)
    unlinked_peaks: int = setting(5000, "Further ATAC peaks, which hold the region pairs.", low=0)
    tf_counts: float = setting(30.0, "Typical count of a TF in a cell.", low=0.01)
    target_counts: float = setting(30.0, "Typical count of another gene in a cell.", low=0.01)
    fold: float = setting(5.0, "Typical fold change that a TF or a pair causes.", low=1)
    noise: float = setting(0.3, "Spread of a target's log rate that nothing explains.", low=0)
    own_pairs: int = setting(2, "Each target has from 0 to this many pairs of its own.", low=0)
    shared_pairs: int = setting(0, "Pairs that drive half of the targets they bind.", low=0)
    independent_pairs: int = setting(0, "Pairs like those, but that act independently.", low=0)
    shared_targets: int = setting(40, "Targets that each shared pair drives.", low=1)
    own_triples: int = setting(0, "Three-way ANDs of each target.", low=0)
    false_triples: int = setting(0, "Trios of each target that act only as pairs.", low=0)
    siteless: float = _share(0.0, "Share of own pairs whose site belongs to a look-alike TF.")
    summed: float = _share(0.5, "Share of targets whose single TFs add up; others multiply.")
    diluted: bool = setting(False, "Pairs join such sums too, as one enhancer among several.")
    log_scale: float = _share(0.5, "Share of inputs that act on the log rate, not on the rate.")
    state_share: float = _share(0.4, "Share of a TF's variance that cell state explains.")
    twin_correlation: float = _share(0.6, "Beyond state, of a third of the TFs with another.")
    state_bend: float = setting(0.3, "Size of the non-linear effect of cell state.", low=0)
    state_specific: float = _share(0.0, "Share of single TF effects found in only some states.")
    hub_tfs: int = setting(0, "TFs that act alone on many targets, beside their twin.", low=0)
    hidden_tfs: int = setting(0, "Unmeasured factors that drive some TFs and many targets.", low=0)
    hidden_followers: int = setting(2, "TFs that each unmeasured factor drives.", low=2)
    tf_targets: int = setting(0, "Targets that are TFs themselves and regulate others.", low=0)
    depth_spread: float = setting(0.3, "Spread of the log sequencing depth.", low=0)
    n_batches: int = setting(1, "Batches or donors, each of which shifts every gene.", low=1)
    n_conditions: int = setting(1, "Conditions, among which the donors are dealt.", low=1)
    paired_donors: bool = setting(False, "Each donor has cells in every condition instead.")
    changed_pairs: int = setting(0, "Shared pairs that cooperate in one condition only.", low=0)
    donor_spread: float = setting(0.0, "Of a pair's strength (1) between donors.", low=0)
    doublets: float = _share(0.0, "Share of droplets that hold two cells.")
    ambient: float = _share(0.0, "Mean share of a droplet's RNA that is ambient.")
