"""`cotf regions`, and the test across regions within `cotf run`, on planted pairs."""

import json
import subprocess
import sys

import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cotf as package
from cotf.data import PAIR
from cotf.simulation.files import MULTIOME_FILES
from tests.validation.evidence import write_region_evidence

STUDY = (
    "--n-cells 400 --n-tfs 16 --n-targets 6 --n-other-genes 60 --peaks-per-gene 4 "
    "--tfs-per-peak 4 --shared-pairs 1 --shared-targets 4 --unlinked-peaks 3000"
)
QUICK = {"max_epochs": 2, "folds": 2}
WITHOUT_SLOW_LIBRARIES = """
import sys
from cotf.cli.app import build
build()(standalone_mode=False)
assert not {"torch", "scanpy"} & sys.modules.keys()
"""


def words(options):
    given = {name: value for name, value in options.items() if value is not None}
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def read(folder, name):
    return pd.read_table(folder / f"{name}.tsv")


def pairs_of(rows):
    return set(map(tuple, rows[PAIR].to_numpy()))


@pytest.fixture(scope="module")
def study(cotf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    assert cotf("simulate", "--outdir", folder, *STUDY.split()) == 0
    return folder


@pytest.fixture(scope="module")
def inputs(study):
    return {option: study / name for option, name in MULTIOME_FILES.items()} | {"threads": 1}


@pytest.fixture(scope="module")
def truth(study):
    """The pairs that need no arrangement. The test's own power is not at stake here."""
    return read(study, "region_truth").query("arrangement == 'joint'").reset_index()


@pytest.fixture(scope="module")
def alone(inputs, truth, study):
    """The folder of `cotf regions`, and what it printed."""
    given = inputs | {"cell_type": truth["group"].iloc[-1], "outdir": study / "alone"}
    given |= {"key_tfs": f"{truth['tf_a'][0].lower()},NOPE"}
    command = [sys.executable, "-c", WITHOUT_SLOW_LIBRARIES, "regions", *words(given)]
    return given["outdir"], subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def evidence(alone, inputs, study):
    return write_region_evidence(alone[0], inputs["genome"], study / "evidence")


@pytest.fixture(scope="module")
def both(cotf, inputs, evidence, study):
    assert cotf("run", *words(inputs | evidence | QUICK), "--outdir", study / "both") == 0
    return study / "both"


def test_the_terminal_ends_with_the_planted_pairs_and_the_chosen_type_first(alone, truth):
    lines = alone[1].splitlines()
    first = truth.iloc[-1]
    assert lines[lines.index("Top drivers (drivers.tsv):") + 1].split()[0] == first.group
    listed = [line for line in lines if "effect +" in line]
    assert listed[0].startswith(f"  {first.tf_a} + {first.tf_b} in {first.group}: synergy")
    assert len(listed) >= len(truth)
    assert f"  {truth.tf_a[0]}: {truth.tf_a[0]} + {truth.tf_b[0]} across regions" in alone[1]
    assert "NOPE: no motif has this name" in alone[1]


def test_the_network_the_verdicts_and_the_exports_hold_the_region_calls(alone, truth):
    folder = alone[0]
    verdicts, targets = read(folder, "verdicts"), read(folder, "targets")
    shown = verdicts[verdicts.verdict != "unproven"]
    assert pairs_of(truth) <= pairs_of(shown) and set(shown.carried_by) == {"regions"}
    assert verdicts.q.equals(verdicts.regions_q)
    responding = targets.query("score > 0").dropna(subset="gene")
    edges = {(f"{row.tf_a}+{row.tf_b}", row.gene) for row in responding.itertuples()}
    graph = nx.read_graphml(folder / "network.graphml")
    assert edges and edges == {edge for edge in graph.edges if "+" in edge[0]}
    assert len(read(folder, "network")) == len(edges) == shown.n_targets.sum()
    bed = pd.read_table(folder / "sites.bed", header=None)
    sites = {
        site
        for side in "ab"
        for site in zip(targets[f"start_{side}"], targets[f"tf_{side}"], strict=True)
    }
    assert set(zip(bed[1], bed[3], strict=True)) == sites
    row = json.loads((folder / "cotf_mqc.json").read_text())["data"]["atac"]
    assert row["region_pairs"] == len(shown) and row["groups"] == 6


def test_a_run_joins_both_tests_at_half_the_rate_each(both, alone):
    assert (both / "targets.tsv").read_text() == (alone[0] / "targets.tsv").read_text()
    own = pd.concat([read(both, "region_pairs"), read(both, "pairs")])
    verdicts = read(both, "verdicts")
    assert pairs_of(verdicts) == pairs_of(own) and not verdicts.duplicated(PAIR).any()
    assert pairs_of(verdicts.query("verdict != 'unproven'")) == pairs_of(own.query("q < 0.05"))


@pytest.mark.parametrize("with_cells", [True, False])
def test_evidence_supports_the_pair_that_it_was_planted_on(
    cotf, both, inputs, evidence, alone, tmp_path, with_cells
):
    folder = both if with_cells else tmp_path
    if not with_cells:
        assert cotf("regions", *words(inputs | evidence), "--outdir", folder) == 0
    planted, *others = map(tuple, read(alone[0], "region_pairs").query("called")[PAIR].to_numpy())
    chip = read(folder, "chip").query("test == 'regions'").set_index(PAIR)
    assert chip.q[planted] < 1e-6 and (chip.q[others] > 0.001).all()
    support = read(folder, "verdicts").set_index(PAIR).support[planted]
    assert {"ChIP", "eQTL"} <= set(support.split(","))
    assert set(read(folder, "lifted_peaks").peak) == set(read(folder, "tested_regions").peak)
    assert not read(folder, "eqtl_hits").duplicated(["variant", "peak", "gene", "egene"]).any()
    assert planted in pairs_of(read(folder, "known_candidates").query("examined"))
    assert "regions" in set(read(folder, "target_sets").test)


def blurred(cells, _):
    values = cells.to_df() * np.random.default_rng(0).uniform(0.5, 1, cells.shape)
    return {"expression": anndata.AnnData(values)}


def pooled(cells, atac):
    types = atac.obs["cell_type"].astype(str)
    sums = {"expression": cells.to_df(), "atac": atac.to_df()}
    return {name: it.groupby(types).sum().T for name, it in sums.items()} | {"cell_type": "type2"}


def unpaired(_, atac):
    atac.obs_names = "other_" + atac.obs_names[::-1].str[::-1]
    return {"atac": atac, "links": None}


def typed_in_the_atac_only(*_):
    return {"cell_type": ["type2", "type3"]}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (blurred, "--expression-scale"),
        (pooled, "only 6 cells"),
        (unpaired, "shares 0 cells"),
        (typed_in_the_atac_only, "types by --labels"),
    ],
)
def test_a_run_goes_on_without_the_test_across_cells(inputs, truth, capsys, change, reason):
    data = (anndata.read_h5ad(inputs[name]) for name in ("expression", "atac"))
    results = package.tl.run(**inputs | change(*data))
    assert reason in results.record["facts"]["verdict"]["cell_test_left_out"]
    assert "test across cells was left out" in capsys.readouterr().out
    assert pairs_of(truth) <= pairs_of(results.verdicts.query("carried_by == 'regions'"))
    assert len(results.network) and not (results.folder / "interactions.tsv").exists()
    with pytest.raises(package.InputError, match=reason):
        package.tl.triples(results)


def test_too_few_regions_are_a_statement_and_with_no_other_test_a_refusal(
    cotf, inputs, tmp_path, capsys
):
    given = words(inputs | {"atac": None})
    assert cotf("regions", *given, "--outdir", tmp_path / "none") == 0
    assert "Too few regions" in capsys.readouterr().out
    assert read(tmp_path / "none", "verdicts").empty
    assert cotf("run", *given, "--tests", "regions", "--outdir", tmp_path / "refused") == 2
    assert "Across regions: Too few regions" in capsys.readouterr().err
    assert not (tmp_path / "refused" / "run.json").exists()


@pytest.mark.parametrize("name", ["alone", "both"])
def test_follow_ups_and_getters_take_the_region_calls_of_a_finished_folder(
    alone, both, study, tmp_path, name
):
    results = package.load(study / name)
    assert results.analysis == {"alone": "regions", "both": "run"}[name]
    assert len(results.drivers)
    package.tl.export(results, tmp_path)
    for file in ("sites.bed", "network.graphml", "cotf_mqc.json"):
        assert (tmp_path / file).read_text() == (results.folder / file).read_text()
    assert len(package.get.sites(results)) == (tmp_path / "sites.bed").read_text().count("\n")
    graph = nx.read_graphml(tmp_path / "network.graphml")
    assert set(package.get.graph(results).edges) == set(graph.edges)
    pd.testing.assert_frame_equal(package.tl.verdict(results).verdicts, results.verdicts)


def test_objects_in_memory_give_the_pairs_of_the_files(inputs, alone):
    given = {name: inputs[name] for name in ("genome", "motifs", "threads")}
    results = package.tl.regions(anndata.read_h5ad(inputs["atac"]), **given)
    wanted = read(alone[0], "region_pairs").query("called")
    assert pairs_of(results.region_pairs.query("called")) == pairs_of(wanted)
    assert results.network.empty and len(results.key_pairs)


def test_a_key_tf_without_rna_gets_that_reason_and_not_its_familys_pair(inputs, truth, tmp_path):
    active = truth.tf_a[0]
    motifs = inputs["motifs"].read_text().split(">")
    counts = next(it for it in motifs if active in it).partition("\n")[2]
    alike = (f">{tf} {tf}\n{counts}" for tf in ("SILENT", "ABSENT"))
    (extra := tmp_path / "alike.jaspar").write_text("".join(alike))
    cells = anndata.read_h5ad(inputs["expression"]).to_df().assign(SILENT=0)
    given = inputs | {"expression": cells, "extra_motifs": extra}
    results = package.tl.regions(**given, key_tfs="SILENT,ABSENT")
    assert {"SILENT", "ABSENT", active} in [set(it.split(",")) for it in results.drivers.family]
    assert results.key_pairs.empty
    answers = {it["why"]: it["examples"] for it in results.record["dropped"] if "key" in it["what"]}
    assert answers == {"not expressed": ["SILENT"], "not in the expression file": ["ABSENT"]}


def test_each_condition_has_its_own_row_in_multiqc(inputs):
    atac = anndata.read_h5ad(inputs["atac"])
    atac.obs["condition"] = np.random.default_rng(0).choice(["ill", "well"], atac.n_obs)
    given = {name: inputs[name] for name in ("genome", "motifs", "threads")}
    results = package.tl.regions(atac, condition="ill", **given)
    assert list(json.loads((results.folder / "cotf_mqc.json").read_text())["data"]) == ["atac ill"]


def test_a_follow_up_of_the_cells_names_what_a_folder_of_regions_lacks(
    cotf, alone, tmp_path, capsys
):
    folders = words(dict.fromkeys(("scanned", "prepared", "calls"), alone[0]))
    assert cotf("triples", *folders, "--outdir", tmp_path) == 2
    assert "genes.tsv: does not exist" in capsys.readouterr().err
