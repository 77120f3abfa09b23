import numpy as np
import pandas as pd
import pytest

from cotf import journal
from cotf.regions.response import Pooled
from cotf.simulation.dna import reverse_complement
from tests.regions.studies import GROUPS, TFS, WORDS, Study, analyse, calls


@pytest.fixture(scope="module")
def planted():
    study = Study.of(1, 8000)
    study.insert(150, WORDS[0], range(150), WORDS[4])
    near = study.insert(250, WORDS[1], range(20), WORDS[5])
    study.insert(250, WORDS[1], range(120, 150), WORDS[5])
    spaced = study.insert(150, WORDS[2], [7], WORDS[6])
    study.insert(300, WORDS[2], range(20), WORDS[6])
    half = study.insert(200, WORDS[3], [10], "CATG")
    tandem = study.insert(200, WORDS[7], [5], WORDS[7])
    study.insert(200, WORDS[7], range(60, 150), WORDS[7])
    study.insert(150, WORDS[8], range(150), WORDS[9])
    study.insert(150, WORDS[10], range(150), WORDS[14])
    joint = study.holds(0) & study.holds(4)
    elsewhere, less = study.holds(8) & study.holds(9), study.holds(10) & study.holds(14)
    for regions, group in (
        (joint, 0),
        (near, 1),
        (spaced, 2),
        (half, 3),
        (tandem, 3),
        (elsewhere, 2),
    ):
        study.level[regions, group] += 1.2
    study.level[less, 2] -= 1
    levels, genes = study.levels(), [f"G{number}" for number in range(8000)]
    links = pd.DataFrame({"peak": study.peaks["peak"], "gene": genes})
    # The RNA follows every single site and every pair but the one that is less than the sum.
    rna = levels + study.rng.normal(0, 0.5, levels.shape) + np.outer(less, [0, 0, 1, 0])
    rna = Pooled(2 ** rna.T[None], np.ones((1, 4)), GROUPS, genes)
    return study, spaced, analyse(study, study.pooled(2**levels), rna, links, first=["T"])


@pytest.mark.parametrize(
    ("pair", "group", "kind", "evidence"),
    [
        (("TF00", "TF04"), "B", "synergy", "joint"),
        (("TF01", "TF05"), "Ery", "synergy", "near"),
        (("TF02", "TF06"), "Mono", "synergy", "spacing"),
        (("CATG", "TF03"), "T", "synergy", "half-site"),
        (("TF07", "TF07"), "T", "homotypic", "spacing"),
        (("TF08", "TF09"), "Mono", "synergy", "joint"),
        (("TF10", "TF14"), "Mono", "redundancy", "joint"),
    ],
)
def test_each_kind_of_pair_is_found_in_its_group(planted, pair, group, kind, evidence):
    call = calls(planted[2]).loc[pair]
    assert (call["group"], call["kind"]) == (group, kind)
    assert evidence in call["evidence"].split(",")
    assert (call["effect"] > 0) == (kind != "redundancy")


def test_little_else_is_called_and_the_asked_group_comes_first(planted):
    called = calls(planted[2])
    assert len(called) <= 8
    assert called.sort_values("rank")["group"].tolist()[:2] == ["T", "T"]


def test_a_spacing_reads_as_it_was_planted(planted):
    assert calls(planted[2])["spacing"]["TF02", "TF06"] in (
        f"{WORDS[2]} N7 {WORDS[6]}",
        f"{reverse_complement(WORDS[6])} N7 {reverse_complement(WORDS[2])}",
    )
    assert calls(planted[2])["spacing"]["CATG", "TF03"] == f"{WORDS[3]} N10 CATG"


def test_each_tf_drives_its_own_group(planted):
    drivers = planted[2]["drivers"]
    best = drivers.loc[drivers.groupby("tf")["effect"].idxmax()]
    assert best["called"].all()
    assert dict(zip(best["tf"], best["group"], strict=True)) == dict(
        zip(TFS, GROUPS * 4, strict=True)
    )


def test_targets_are_the_planted_regions_and_their_sites_spell_the_motifs(planted):
    study, spaced, tables = planted
    targets = tables["targets"].query("tf_a == 'TF02' and tf_b == 'TF06'")
    listed, truth = set(targets["peak"]), set(study.peaks["peak"][spaced])
    assert len(listed & truth) > 0.8 * max(len(listed), len(truth))
    assert targets["score"].mean() > 1
    genome = "".join(it.ljust(1000, "N") for it in study.peaks["sequence"])
    for pair, words in (
        (("TF02", "TF06"), (WORDS[2], WORDS[6])),
        (("CATG", "TF03"), ("CATG", WORDS[3])),
    ):
        rows = tables["targets"].groupby(["tf_a", "tf_b"]).get_group(pair)
        for side, word in zip("ab", words, strict=True):
            sites = rows[[f"start_{side}", f"end_{side}", f"strand_{side}"]].to_numpy()
            read = [
                genome[a:b] if way == "+" else reverse_complement(genome[a:b])
                for a, b, way in sites
            ]
            assert np.mean(np.array(read) == word) > 0.85


def test_the_mean_responses_show_the_planted_excess(planted):
    means = (
        planted[2]["pair_responses"].set_index(["tf_a", "tf_b", "group"]).loc["TF00", "TF04", "B"]
    )
    assert means["neither"] < min(means["only_a"], means["only_b"])
    assert means["both"] > means["only_a"] + means["only_b"] - means["neither"] + 0.3
    assert means["both"] - means["expected"] == pytest.approx(0.75 * 1.2, abs=0.3)


def test_rna_supports_only_the_pairs_that_it_follows(planted):
    rna_p = calls(planted[2])["rna_p"]
    assert rna_p["TF00", "TF04"] < 1e-4
    assert rna_p["TF10", "TF14"] > 0.05


@pytest.mark.parametrize(
    "curve",
    [
        lambda level: level,
        lambda level: np.where(level > 1, 2**level, 0),
        lambda level: 1 / (1 + np.exp(-2 * level)),
        lambda level: 2 ** np.maximum(level, [-2, 0, 1, 2]),
    ],
    ids=["both signs", "floor", "ceiling", "own floors"],
)
def test_independent_tfs_give_no_pair_on_any_scale(curve):
    study = Study.of(2)
    tables = analyse(study, study.pooled(curve(study.levels())))
    assert tables["drivers"]["called"].sum() >= 16
    assert calls(tables).empty


def test_noise_gives_no_driver_and_no_pair():
    study = Study.of(3)
    tables = analyse(study, study.pooled(study.rng.permutation(2 ** study.levels())))
    assert not tables["drivers"]["called"].any()
    assert calls(tables).empty


def test_copies_of_a_repeat_that_respond_alike_are_no_pair():
    study = Study.of(4)
    element = study.bases[0, :120].copy()
    element[20:28], element[70:78] = list(WORDS[0]), list(WORDS[4])
    for region in (copies := study.rng.choice(6000, 200, replace=False)):
        changed = study.rng.random(120) < 0.05
        study.write(
            region, 50, "".join(np.where(changed, study.rng.choice(list("ACGT"), 120), element))
        )
    study.level[copies, 0] += 2
    assert calls(analyse(study, study.pooled(2 ** study.levels()))).empty


@pytest.mark.parametrize(("strengths", "called"), [([1, 1, 1, 1], True), ([4, 0, 0, 0], False)])
def test_a_pair_must_hold_across_donors(strengths, called):
    study = Study.of(5)
    study.insert(200, WORDS[0], range(150), WORDS[4])
    term = np.outer(study.holds(0) & study.holds(4), [1, 0, 0, 0])
    donors = [study.levels() + strength * term for strength in strengths]
    assert (("TF00", "TF04") in calls(analyse(study, study.pooled(donors))).index) == called
    assert ("TF00", "TF04") in calls(analyse(study, study.pooled(np.mean(donors, axis=0)))).index


def test_without_atac_the_regions_are_genes_with_their_peaks():
    study = Study.of(6)
    study.insert(250, WORDS[0], range(150), WORDS[4])
    study.level[study.holds(0) & study.holds(4), 0] += 1.5
    genes = [f"G{number}" for number in range(3000)]
    links = pd.DataFrame({"peak": study.peaks["peak"], "gene": np.repeat(genes, 2)})
    levels = study.levels().reshape(3000, 2, 4).sum(axis=1)
    tables = analyse(study, None, Pooled(levels.T[None], np.ones((1, 4)), GROUPS, genes), links)
    assert calls(tables)["group"]["TF00", "TF04"] == "B"
    assert len(tables["targets"].merge(links)) == len(tables["targets"])


def test_too_few_regions_give_the_reason_and_no_call():
    study = Study.of(7, 600)
    with journal.keeping() as kept:
        tables = analyse(study, study.pooled(study.levels()))
    assert "Too few regions" in kept.facts["not_tested"]
    assert all(rows.empty for rows in tables.values())
