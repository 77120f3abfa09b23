"""Each export is read back by a library that did not write it."""

import json
import shutil
import subprocess

import anndata
import igraph
import numpy as np
import pandas as pd
import pyranges
import pysam
import pytest
from Bio import motifs as motif_files

from cotf.cli.export import ACTIVITY, BED, GRAPH, MULTIQC
from cotf.tables.cooperation import INTERACTIONS


def read(path):
    return pd.read_table(path, keep_default_na=False, na_values=[""])


def calls_across_cells(folder):
    return read(folder / INTERACTIONS.file).query("called")


def read_graph(folder):
    return igraph.Graph.Read_GraphML(str(folder / GRAPH))


@pytest.fixture
def export(cotf, demo, tmp_path):
    """Export the demo again, after `change` has had its interactions."""

    def run(*more, change=lambda rows: rows, status=0):
        calls = tmp_path / "calls"
        calls.mkdir()
        change(read(demo / INTERACTIONS.file)).to_csv(calls / INTERACTIONS.file, sep="\t")
        for file in "models.tsv", "decoys.tsv", "pairs.tsv":
            shutil.copy(demo / file, calls)
        folders = "--scanned", demo / "scan", "--prepared", demo / "prepared", "--calls", calls
        assert cotf("export", *folders, *more, "--outdir", tmp_path / "out") == status
        return tmp_path / "out"

    return run


@pytest.fixture
def cells(demo):
    return "--pair-activity", "--expression", demo / "inputs" / "expression.h5ad"


def test_graph_leads_from_both_tfs_through_their_pair_to_each_called_gene(demo):
    graph, calls = read_graph(demo), read(demo / "network.tsv")
    found = [
        (
            *sorted(tf["name"] for tf in edge.source_vertex.predecessors()),
            edge.target_vertex["name"],
            edge["interaction"],
            edge["effect"],
        )
        for edge in graph.es
        if edge.source_vertex["type"] == "pair"
    ]
    wanted = calls[["tf_a", "tf_b", "gene", "kind", "effect"]].itertuples(index=False, name=None)
    assert graph.is_directed()
    assert sorted(found) == sorted(wanted)
    levels = {node["name"]: node["level"] for node in graph.vs if node["level"]}
    assert levels == read(demo / "hierarchy.tsv").set_index("tf")["level"].to_dict()


def test_graph_keeps_markup_as_text_and_leaves_out_missing_numbers(export):
    odd = '<a href="x">&é'
    folder = export(change=lambda rows: rows.assign(gene=odd + rows.gene, effect=np.nan))
    graph = read_graph(folder)
    assert {name[: len(odd)] for name in graph.vs.select(type="gene")["name"]} == {odd}
    assert "effect" not in graph.es.attributes()


def test_bed_holds_the_sites_in_each_calls_shared_peaks(export, demo):
    bed, scan = pyranges.read_bed(str(export() / BED), as_df=True), demo / "scan"
    sites = read(scan / "sites.tsv").merge(read(scan / "motifs.tsv"))
    links, wanted = read(scan / "links.tsv"), set()
    for call in calls_across_cells(demo).itertuples():
        for peak in links.peak[links.gene == call.gene]:
            here = sites[(sites.peak == peak) & sites.tf.isin([call.tf_a, call.tf_b])]
            if here.tf.nunique() == 2:
                wanted |= {
                    *zip(here.chrom, here.start, here.end, here.tf, here.strand, strict=True)
                }
    found = list(bed.drop(columns="Score").itertuples(index=False, name=None))
    assert found == sorted(wanted)
    assert bed.Score.between(1, 1000).all()


def test_each_site_of_the_bed_spells_its_motif_on_its_strand(export, demo):
    bed = pyranges.read_bed(str(export("--bed-sites", "all") / BED), as_df=True)
    with (demo / "inputs" / "motifs.jaspar").open() as stream:
        consensus = {it.name: str(it.consensus) for it in motif_files.parse(stream, "jaspar")}
    genome = {it.name: it.sequence for it in pysam.FastxFile(str(demo / "inputs" / "genome.fa"))}
    assert len(bed) == len(read(demo / "scan" / "sites.tsv"))
    for site in bed.itertuples():
        dna = genome[site.Chromosome][site.Start : site.End]
        if site.Strand == "-":
            dna = dna[::-1].translate(str.maketrans("ACGT", "TGCA"))
        assert np.mean([a == b for a, b in zip(dna, consensus[site.Name], strict=True)]) > 0.6


def test_activity_is_the_mean_z_score_and_follows_the_pairs_tfs(export, cells, demo):
    activity = anndata.read_h5ad(export(*cells) / ACTIVITY)
    counts = anndata.read_h5ad(cells[-1]).to_df().loc[activity.obs_names]
    depth, calls = counts.sum(axis=1), calls_across_cells(demo)
    logs = np.log1p(counts.mul(depth.median() / depth, axis=0))
    z = (logs - logs.mean()) / logs.std(ddof=0)
    assert activity.shape == (len(counts), len(calls.groupby(["tf_a", "tf_b"])))
    for (tf_a, tf_b), targets in calls.groupby(["tf_a", "tf_b"])["gene"]:
        both, found = z[[tf_a, tf_b]].min(axis=1), activity.to_df()[f"{tf_a}+{tf_b}"]
        slopes = z[targets].corrwith(both)
        if slopes.abs().min() > 0.1:
            assert np.allclose(found, (z[targets] * np.sign(slopes)).mean(axis=1), atol=1e-4)
        if len(targets) > 3:
            assert found.corr(both) > slopes.abs().median()


def test_multiqc_content_counts_the_tables(demo):
    content = json.loads((demo / MULTIQC).read_bytes())
    [row] = content["data"].values()
    assert row.keys() == content["headers"].keys()
    assert row["cells"] == 2000
    assert row["candidates"] == len(read(demo / INTERACTIONS.file))
    assert row["calls"] == len(calls_across_cells(demo))
    assert row["pairs"] == read(demo / "pairs.tsv").n_called.gt(0).sum()


@pytest.mark.skipif(not shutil.which("multiqc"), reason="needs multiqc on PATH")
def test_multiqc_makes_one_table_of_two_runs(demo, tmp_path):
    content = json.loads((demo / MULTIQC).read_bytes())
    for name in "B cell", "T cell":
        (tmp_path / name).mkdir()
        own = content | {"data": {name: content["data"]["expression"]}}
        (tmp_path / name / MULTIQC).write_text(json.dumps(own))
    subprocess.run(["multiqc", "--strict", "--no-version-check", "."], cwd=tmp_path, check=True)
    table = read(tmp_path / "multiqc_data" / "multiqc_cotf_table.txt")
    assert table.Sample.tolist() == ["B cell", "T cell"]
    assert (table.calls == len(read(demo / "network.tsv"))).all()


def test_run_without_calls_gives_empty_exports(export, cells):
    folder = export(*cells, change=lambda rows: rows.assign(called=False))
    assert read_graph(folder).vcount() == 0
    assert (folder / BED).read_text() == ""
    assert anndata.read_h5ad(folder / ACTIVITY).shape == (2000, 0)


def test_activity_needs_cells_with_the_targets(export, cells, capsys):
    export(*cells, change=lambda rows: rows.assign(gene="ELSEWHERE"), status=2)
    assert "lacks the targets ELSEWHERE" in capsys.readouterr().err
