from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cotf.cooperation.experiments import gather_evidence, predict_experiment, rank_experiments
from cotf.cooperation.nets import predict
from cotf.cooperation.training import train_models
from cotf.cooperation.treatments import KNOCK_OUT, OVER_EXPRESS, Treatments
from cotf.data import Samples
from cotf.settings.nets import NetSettings, TrainingSettings
from tests.cooperation.toy_nets import DEVICES, SMALL_PAPER, all_pairs, on_each_device, toy_samples

SAMPLES, GENES, TFS = toy_samples()
CALLS = [("AND", "TF00", "TF01"), ("SUM", "TF00", "TF02")]


@pytest.fixture(scope="module")
def models():
    return train_models(SAMPLES, GENES, TFS, TrainingSettings(device="cpu"))


def tables(chunks, named, samples=SAMPLES, rows=None, device="cpu"):
    genes, tfs = [gene for models in chunks for gene in models.genes], chunks[0].predictors
    rows = all_pairs(genes, tfs[:4]) if rows is None else rows
    called = pd.MultiIndex.from_frame(rows).isin(CALLS)
    rows = rows.assign(called=called, q=1.0 - called)
    pairs = rows.groupby(["tf_a", "tf_b"], as_index=False).agg(n_called=("called", "sum"))
    evidence = gather_evidence([rows[:5], rows[5:]], pairs, genes, tfs, named)
    given = (lambda: chunks), Treatments(chunks[0], samples, 4)
    settings = NetSettings(device=device)
    changes = predict_experiment(*given, named, evidence, settings)
    return changes, rank_experiments(*given, evidence, settings)


@pytest.mark.parametrize("options", [{"state_inputs": 0}, SMALL_PAPER], ids=["cotf", "paper"])
def test_without_states_a_change_is_the_difference_of_two_predictions(options):
    models = train_models(SAMPLES, GENES, TFS, TrainingSettings(**options))
    named = {"TF00": KNOCK_OUT, "TF01": OVER_EXPRESS, "TF04": KNOCK_OUT}
    changes, _ = tables([models], named)

    def change(knocked_out, over_expressed):
        levels = pd.DataFrame(SAMPLES.values.copy(), columns=SAMPLES.genes)
        levels[knocked_out.split(",") if knocked_out else []] = 0
        if over_expressed:
            amount = np.expm1(levels[over_expressed])
            levels[over_expressed] = np.log1p(amount + 3 * amount.mean())
        after = predict(models, replace(SAMPLES, values=levels.to_numpy()))
        return (after - predict(models, SAMPLES))[models.holdout_rows].mean(axis=0)

    groups = changes.groupby(["knocked_out", "over_expressed"])
    assert len(groups) == 7
    for treated, rows in groups:
        assert rows["change"].to_numpy() == pytest.approx(change(*treated), abs=1e-4)
    whole = changes[changes["n_tfs"] == 3]
    summed = change("TF00", "") + change("TF04", "") + change("", "TF01")
    assert whole["sum_of_singles"].to_numpy() == pytest.approx(summed, abs=1e-4)


@on_each_device
def test_a_double_knock_out_follows_the_gates(models, device):
    changes, _ = tables([models], dict.fromkeys(TFS[:2], KNOCK_OUT), device=device)
    double = changes[changes["n_tfs"] == 2].set_index("gene")
    lost = SAMPLES.values[models.holdout_rows, :6].mean(axis=0) - 5
    # A level of 0 lies five standard deviations out, where sizes hold only roughly. Either single
    # loses all of the AND, so their sum counts it twice.
    found = [*-double["change"][["AND", "SUM"]], double["interaction"]["AND"]]
    assert np.abs(np.log2(found / lost[[0, 5, 0]])).max() < 1
    assert double["outside"].all()
    assert abs(double["interaction"]["SUM"]) < 0.25
    assert double["change"][["NOISE", "NOT", "OR"]].abs().max() < 0.2
    assert list(double.index[double["called"]]) == ["AND"]
    assert changes["q"][changes["n_tfs"] == 1].isna().all()


@pytest.mark.skipif("cuda" not in DEVICES, reason="needs a GPU")
def test_cuda_agrees_with_the_cpu(models):
    named = {"TF00": KNOCK_OUT, "TF01": OVER_EXPRESS}
    for cpu, cuda in zip(*(tables([models], named, device=it) for it in DEVICES), strict=True):
        pd.testing.assert_frame_equal(cpu, cuda, atol=1e-4)


def test_the_spread_is_taken_across_the_nets(models):
    alike = [
        np.repeat(array[:, :1], 5, axis=1) for array in (*models.parameters, models.product_tfs)
    ]
    factors = np.array([1, 2, 3, 4, 10], dtype=np.float32)
    for last in alike[-5:-1]:
        last *= factors[:, None, None]
    scaled = replace(models, parameters=alike[:-1], product_tfs=alike[-1], slopes=0 * models.slopes)
    row = tables([scaled], {"TF00": OVER_EXPRESS})[0].iloc[0]
    assert row["spread"] / row["change"] == pytest.approx(factors.std() / factors.mean(), rel=1e-3)


def test_the_pair_that_departs_from_its_singles_ranks_first_of_the_called(models):
    ranked = tables([models], {})[1]
    assert ranked[["tf_a", "tf_b", "targets"]][:2].to_numpy().tolist() == [
        ["TF00", "TF01", "AND"],
        ["TF00", "TF02", "SUM"],
    ]
    assert ranked["score"].iloc[0] > 0.3 > 0.05 > ranked["score"].iloc[1]
    assert list(ranked["rank"]) == [1, 2]


def test_a_target_that_is_a_tf_passes_its_change_on_if_the_tf_may_bind_it():
    a, b, c, *noise = np.random.default_rng(0).normal(size=(5, 400))
    middle = 2 * np.tanh(a) + 0.5 * noise[0]
    values = 5 + np.column_stack([a, b, c, middle + 0.2 * noise[1], middle]).astype(np.float32)
    samples = Samples(values, SAMPLES.names, ["A", "B", "C", "END", "MIDDLE"])
    settings, tfs = TrainingSettings(state_inputs=0), ["A", "B", "C", "MIDDLE"]
    chunks = [train_models(samples, [gene], tfs, settings) for gene in ("END", "MIDDLE")]
    found = {}
    for bound in "AB", "BC":
        rows = all_pairs(["END", "MIDDLE"], bound)
        changes = tables(chunks, {"A": OVER_EXPRESS}, samples, rows)[0]
        found[bound] = changes.set_index("gene")["change"]
        assert list(changes["sites"]) == 2 * ["A" in bound]
    assert found["AB"]["END"] == pytest.approx(found["AB"]["MIDDLE"], rel=0.3)
    assert abs(found["BC"]["END"]) < 0.3 * found["BC"]["MIDDLE"]
    assert list(tables(chunks, {"MIDDLE": KNOCK_OUT}, samples, rows)[0]["gene"]) == ["END"]


def test_chunks_change_no_bit(models):
    settings, named = TrainingSettings(device="cpu"), dict.fromkeys(TFS[:2], KNOCK_OUT)
    apart = [train_models(SAMPLES, genes, TFS, settings) for genes in (GENES[:1], GENES[1:])]
    for whole, joined in zip(tables([models], named), tables(apart, named), strict=True):
        pd.testing.assert_frame_equal(whole, joined, check_exact=True)


@pytest.mark.parametrize(
    ("knocked_out", "outside", "look_alikes"),
    [
        (["TF00"], False, ""),
        (["TF01"], False, ""),
        (["TF00", "TF01"], True, ""),  # each is often absent, but never both
        (["TF00", "TF02"], False, ""),
        (["TF05"], True, ""),  # never absent
        (["TF03"], True, "TF04"),  # absent only when its twin is
        (["TF03", "TF04"], False, ""),
    ],
)
def test_the_range_of_the_data_is_judged_jointly(models, knocked_out, outside, look_alikes):
    rng = np.random.default_rng(0)
    values = rng.normal(3, 0.3, SAMPLES.values.shape).astype(np.float32)
    exclusive, free, twins = rng.integers(4, size=(3, len(values)))
    for tf, absent in enumerate([exclusive == 0, exclusive == 1, free == 0, *[twins == 0] * 2]):
        values[absent, len(GENES) + tf] = 0
    treatments = Treatments(models, replace(SAMPLES, values=values), 4)
    told = treatments.describe(treatments.actions(dict.fromkeys(knocked_out, KNOCK_OUT)))
    assert (told["outside"], told["look_alikes"]) == (outside, look_alikes)
