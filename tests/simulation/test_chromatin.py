import anndata
import numpy as np
import pandas as pd
import pytest

from cotf.io.genome import read_sequences
from cotf.io.motif_formats import read_matrices
from cotf.simulation.dna import reverse_complement

STUDY = "--n-cells 600 --n-tfs 24 --n-targets 8 --n-other-genes 20 --tfs-per-peak 4 --n-batches 2"


@pytest.fixture(scope="module")
def study(cotf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert cotf("simulate", "--outdir", folder, *STUDY.split()) == 0
    return folder


def test_atac_has_the_same_cells_and_the_linked_peaks(study):
    atac, rna = (anndata.read_h5ad(study / f"{name}.h5ad") for name in ("atac", "expression"))
    assert atac.obs[["batch"]].equals(rna.obs)
    assert atac.obs.cell_type.value_counts().tolist() == [100] * 6
    assert pd.crosstab(atac.obs.cell_type, atac.obs.batch).min(axis=None) > 25
    assert set(pd.read_table(study / "links.tsv").peak) < set(atac.var_names)
    assert atac.X.nnz < 0.25 * atac.n_obs * atac.n_vars


def test_planted_pairs_open_their_peaks_beyond_the_single_effects(study):
    """By plain string search and means, without the test across regions."""
    atac = anndata.read_h5ad(study / "atac.h5ad")
    peaks = atac.var_names.str.extract(r"(?P<chrom>\w+):(?P<start>\d+)-(?P<end>\d+)")
    peaks = peaks.astype({"start": int, "end": int}).assign(peak=atac.var_names)
    dna = read_sequences(study / "genome.fa", peaks).set_index("peak").sequence[atac.var_names]
    dna += "N" * 50 + dna.map(reverse_complement)
    words = {
        motif.name: "".join("ACGT"[base] for base in motif.counts.argmax(axis=0))
        for motif in read_matrices(study / "motifs.jaspar")
    }
    logs = np.log(atac.to_df().groupby(atac.obs.cell_type, observed=True).sum() + 1)
    truth = pd.read_table(study / "region_truth.tsv")
    assert set(truth.arrangement) == {"joint", "near", "spacing"}
    for pair in truth.itertuples():
        a, b = words[pair.tf_a], words[pair.tf_b]
        has_a, has_b = dna.str.contains(a), dna.str.contains(b)
        either = f"({b}|{reverse_complement(b)})"
        near = f"{a}.{{0,30}}{either}|{either}.{{0,30}}{a}".replace("(", "(?:")
        patterns = {"joint": a, "near": near, "spacing": f"{a}.{{6}}{b}"}
        arranged = has_b & dna.str.contains(patterns[pair.arrangement])
        assert arranged.sum() == pytest.approx(pair.n_regions, abs=3)
        assert min((has_a & ~has_b).sum(), (has_b & ~has_a).sum(), 2 * pair.n_regions) > 350
        response = logs.loc[pair.group] - logs.drop(pair.group).mean()
        kinds = arranged, has_a & ~has_b, has_b & ~has_a, ~has_a & ~has_b
        both, only_a, only_b, neither = (response[kind].mean() for kind in kinds)
        assert min(only_a, only_b) > neither + 0.3
        assert both > only_a + only_b - neither + 0.3


def test_unlinked_peaks_change_no_input_of_the_test_across_cells(cotf, study, tmp_path):
    assert cotf("simulate", "--outdir", tmp_path, *STUDY.split(), "--unlinked-peaks", 0) == 0
    for name in ("expression.h5ad", "links.tsv", "truth.tsv", "motifs.jaspar", "genes.gtf"):
        assert (tmp_path / name).read_bytes() == (study / name).read_bytes()
    assert (study / "genome.fa").read_text().startswith((tmp_path / "genome.fa").read_text()[:-1])
    assert pd.read_table(tmp_path / "region_truth.tsv").empty


def test_demo_finds_the_planted_region_pairs_in_their_cell_types(demo):
    calls = pd.read_table(demo / "region_pairs.tsv").query("called")
    truth = pd.read_table(demo / "inputs" / "region_truth.tsv")
    assert len(calls.query("effect > 0").merge(truth, on=["tf_a", "tf_b", "group"])) == len(truth)
    assert len(calls) <= len(truth) + 1
