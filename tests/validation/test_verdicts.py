import pandas as pd
import pytest

from benchmarks.finished import Finished, filled
from cotf.io.results import read_result, write_table
from cotf.tables.binding import COBINDING, GRAMMAR
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import NETWORK
from cotf.tables.regions import REGION_PAIRS
from cotf.tables.validation import CHIP, EQTL_PAIRS, GATES, REPLICATION, VERDICTS

# Every pair is of A and another TF, by which it is known here.
TABLES = {
    PAIRS: {
        "tf_b": "BCDEFG",
        "q": [0.01, 0.02, 0.03, 0.04, 0.1, 0.05],
        "n_called": [4, 2, 1, 0, 0, 1],
    },
    NETWORK: {
        "tf_b": "BBBBCCDG",
        "gene": "WXYZXYXX",
        "q": [0.04, 0.03, 0.02, 0.01, 0.02, 0.02, 0.03, 0.05],
        "effect": [-9.0, 1, 1, 1, 1, -1, -1, 1],
        "kind": ["antagonism", *["synergy"] * 4, "redundancy", "redundancy", "synergy"],
    },
    COBINDING: {"tf_b": "BCF", "q": [0.001, 0.5, 0.001]},
    CHIP: {"tf_b": "BCF", "q": [0.01, 0.2, 0.001]},
    EQTL_PAIRS: {"tf_b": "BD", "q": [0.7, 0.1]},
    GRAMMAR: {"tf_b": "CE", "q": [0.9, 0.01], "spacing": [3, 7], "orientation": "><"},
    REPLICATION: {"tf_b": "CCG", "replicated": [True, False, True]},
    GATES: {"tf_b": "BCCCD", "gate": ["AND", "AND", "OR", "OR", "OR"], "q": [1, 0, 0, 0, 0.01]},
}


def write(folder, tables):
    for table in tables:
        columns = TABLES[table] | {"tf_a": "A"}
        columns |= {name: list(columns[name]) for name in ("tf_b", "gene") if name in columns}
        write_table(table, filled(table, pd.DataFrame(columns)), folder)
    return folder


@pytest.fixture
def judged(cotf, tmp_path):
    def verdicts(*tables):
        assert cotf("verdict", write(tmp_path, tables), "--outdir", tmp_path) == 0
        return read_result(VERDICTS, tmp_path).set_index("tf_b").sort_index()

    return verdicts


def test_only_independent_evidence_corroborates_and_none_makes_up_for_q(judged):
    pairs = judged(*TABLES)
    assert pairs[["verdict", "support"]].T.to_dict("list") == {
        "B": ["corroborated", "co-binding,ChIP"],
        "C": ["cooperates", ""],
        "D": ["cooperates", ""],
        "E": ["corroborated", "spacing"],
        "F": ["unproven", "co-binding,ChIP"],
        "G": ["corroborated", "replication"],
    }
    assert pairs.q.tolist() == TABLES[PAIRS]["q"]
    assert pairs.spacing.dropna().to_dict() == {"E": 7}


def test_targets_and_their_signs(judged):
    pairs = judged(PAIRS, NETWORK, COBINDING)
    assert pairs.targets.tolist() == ["Z,Y,X,W", "X,Y", "X", "", "", "X"]
    assert pairs.sign.tolist() == ["positive", "mixed", "negative", "", "", "positive"]
    assert pairs.sign_consistency.dropna().to_dict() == {"B": 0.75, "C": 0.5, "D": 1, "G": 1}
    assert pairs.kind["B"] == "synergy"


def test_not_given_differs_from_tested_in_vain(judged):
    without = judged(PAIRS, NETWORK, COBINDING)
    assert without[["chip_q", "eqtl_q", "spacing_q", "replicated"]].isna().all(axis=None)
    assert set(without.gate) == {""}
    pairs = judged(*TABLES)
    assert pairs.eqtl_q.dropna().to_dict() == {"B": 0.7, "D": 0.1}
    assert pairs.gate.tolist() == ["none", "OR", "OR", "", "", ""]


@pytest.mark.parametrize(
    ("run", "word"),
    [(Finished(3, "paper"), "top score"), (Finished(0), None), (Finished(n_rows=0), None)],
)
def test_paper_method_and_runs_without_a_call(cotf, tmp_path, run, word):
    assert cotf("verdict", run.write(tmp_path), "--outdir", tmp_path) == 0
    pairs = read_result(VERDICTS, tmp_path)
    assert len(pairs) == len(read_result(PAIRS, tmp_path))
    assert pairs.verdict.tolist() == [word if n else "unproven" for n in pairs.n_targets]
    assert pairs.n_targets.sum() == run.n_calls
    assert not pairs.sign.any()


def test_missing_or_doubled_table_is_refused(cotf, tmp_path, capsys):
    (other := tmp_path / "other").mkdir()
    assert cotf("verdict", write(tmp_path, [PAIRS, COBINDING]), "--outdir", other) == 2
    assert "0 of the folders hold network.tsv" in capsys.readouterr().err
    assert cotf("verdict", tmp_path, write(other, [PAIRS, NETWORK]), "--outdir", other) == 2
    assert "2 of the folders hold pairs.tsv" in capsys.readouterr().err


def test_each_of_two_tests_gets_half_of_the_rate(judged, tmp_path):
    regions = {"tf_b": list("BFXY"), "q": [0.001, 0.04, 0.02, 0.07], "rna_q": [1, 1, 0.01, 0.01]}
    rows = pd.DataFrame(regions).assign(tf_a="A", called=True, effect=-1.0, kind="redundancy")
    write_table(REGION_PAIRS, filled(REGION_PAIRS, rows), tmp_path)
    pairs = judged(PAIRS, NETWORK, COBINDING).loc[list("BCFGXY")]
    assert pairs.q.tolist() == [0.002, 0.04, 0.08, 0.1, 0.04, 0.14]
    assert pairs.carried_by.tolist() == ["both", "cells", "regions", "", "regions", ""]
    assert pairs.verdict[["G", "X", "Y"]].tolist() == ["unproven", "corroborated", "unproven"]
    assert pairs.sign[["B", "X"]].tolist() == ["positive", "negative"]
