import json
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest

from benchmarks.finished import Finished, filled
from cotf.cli.report import report
from cotf.data import PAIR
from cotf.io.results import read_result, write_table
from cotf.report import explorer
from cotf.report.evidence import gather_evidence
from cotf.report.results import Results
from cotf.tables import validation
from cotf.tables.cooperation import PAIRS


def page_data(folder):
    text = (folder / "report.html").read_text().partition('type="application/json">')[2]
    data = json.loads(text.partition("</script>")[0])
    pairs, targets = (
        pd.DataFrame(data[name]["rows"], columns=data[name]["columns"])
        for name in ("pairs", "targets")
    )
    names = np.array(data["tfs"])
    pairs = pairs.assign(tf_a=names[pairs.a], tf_b=names[pairs.b])
    return data, pairs, targets.join(pairs[PAIR], on="pair")


def test_page_holds_every_call_of_the_demo_with_its_own_sites(demo):
    calls, sites, links, motifs = (
        pd.read_csv(demo / name, sep="\t")
        for name in ("network.tsv", "scan/sites.tsv", "scan/links.tsv", "scan/motifs.tsv")
    )
    calls = calls[calls.test != "regions"]
    sites = sites.merge(links, on="peak").merge(motifs, on="motif")
    known = set(sites[["gene", "peak", "tf", "start", "end"]].itertuples(index=False, name=None))
    shown = page_data(demo)[2].query("called").merge(calls, on=["gene", *PAIR, "kind", "n_peaks"])
    assert len(shown) == len(calls)
    assert shown.effect_x.tolist() == pytest.approx(shown.effect_y.tolist(), rel=0.005)
    for row in shown.itertuples():
        assert len(row.picture["peaks"]) + row.picture["more_peaks"] >= row.n_peaks
        for peak, start, _, _, *both in row.picture["peaks"]:
            for tf, spans in zip((row.tf_a, row.tf_b), both, strict=True):
                assert spans
                assert {(row.gene, peak, tf, start + a, start + b) for a, b in spans} <= known


def test_large_run_is_cut_to_its_best_and_still_knows_every_candidate(
    reported, tmp_path, monkeypatch
):
    for limit, value in {"PAIRS": 6, "OPENED": 4, "TARGETS": 30, "PICTURES": 9}.items():
        monkeypatch.setattr(explorer, f"MOST_{limit}", value)
    steps = reported(Finished(200))
    report([steps], tmp_path)
    (data, pairs, targets), every = page_data(tmp_path), read_result(PAIRS, steps)
    assert pairs[PAIR].equals(every[PAIR].head(6))
    assert (len(targets), targets.picture.count()) == (30, 9)
    assert targets.called.all() and set(targets.pair) == {0, 1, 2, 3}
    size = len(data["tfs"])
    bits = np.unpackbits(np.frombuffer(b64decode(data["candidates"]), np.uint8), count=size**2)
    listed = np.array(data["tfs"])[np.argwhere(bits.reshape(size, size))]
    assert listed.tolist() == sorted(every[PAIR].to_numpy().tolist())


def test_validations_speak_only_of_their_own_pair_and_gene(reported, tmp_path):
    pair, row = {"tf_a": "A", "tf_b": "X"}, {"gene": "G", "tf_a": "A", "tf_b": "X"}
    hit = {"gene": "G", "same_gene": True}
    tables = {
        validation.CHIP: [pair | {"n_peaks": 9, "n_bound": 7, "expected": 2.0, "q": 0.01}],
        validation.KNOWN_CANDIDATES: [pair],
        validation.TARGET_SETS: [
            {"targets": "A + X", "gene_set": "myelin", "q": 0.01},
            {"targets": "A + X", "gene_set": "chance", "q": 0.9},
        ],
        validation.GATES: [row | {"gate": "B AND NOT A", "q": 0.02}],
        validation.EQTL_HITS: [
            hit | {"variant": "rs1", "site_tfs": "C,X"},
            hit | {"variant": "rs2", "site_tfs": "XY"},
            hit | {"variant": "rs3", "site_tfs": "X", "same_gene": False},
        ],
        validation.REPLICATION: [row | {"other_effect": 0.3, "q": 0.5, "replicated": False}],
    }
    for table, rows in tables.items():
        write_table(table, filled(table, pd.DataFrame(rows)), tmp_path)
    steps = reported(Finished(0))
    folders = dict.fromkeys(("scan", "prepare", "cobind", "call", "network"), steps)
    folders |= dict.fromkeys(("chip", "summarise", "gates", "eqtl", "replicate"), tmp_path)
    results = Results.read(folders, json.loads((steps / "run.json").read_text()))
    evidence = gather_evidence(results, pd.DataFrame([row, row | {"gene": "H"}]))
    assert evidence.keys() == {("A", "X"), ("G", "A", "X")}
    told = dict(evidence["A", "X"] + evidence["G", "A", "X"])
    assert "7 of 9 peaks" in told["ChIP-seq"] and "Known" in told
    assert told["Gene sets"].endswith("rich in myelin.")
    assert told["Logic gate"] == "X AND NOT A (q = 0.02)."
    assert told["eQTL"].endswith(": rs1.")
    assert told["Other data"] == "Not replicated (effect 0.3, q = 0.5)."
