import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from cotf.errors import UnknownScale
from cotf.io.scale import infer_scale, to_counts

TRANSFORMS = {
    "linear": lambda values: values,
    "log": np.log1p,
    "log2": lambda values: np.log2(1 + values),
    "log10": lambda values: np.log10(1 + values),
}


def rates(typical, seed=0):
    rng = np.random.default_rng(seed)
    depth, level = rng.lognormal(0, 0.4, (60, 1)), rng.lognormal(0, 1, 400)
    return typical * depth * level * rng.lognormal(0, 0.3, (60, 400))


def sequenced(typical, seed=0):
    return np.random.default_rng(seed).poisson(rates(typical, seed))


def normalised(values, total=1e4):
    return total * values / values.sum(axis=1, keepdims=True)


def recovered(values, transform="auto"):
    stored = csr_array(values.astype(np.float32))
    scale = infer_scale(stored, transform)
    return scale, to_counts(stored, scale).toarray()


@given(
    typical=st.sampled_from([0.1, 1, 30]),
    total=st.sampled_from([1e3, 1e4, 1e6]),
    transform=st.sampled_from(list(TRANSFORMS)),
    seed=st.integers(0, 99),
)
def test_counts_are_recovered_exactly(typical, total, transform, seed):
    counts = sequenced(typical, seed)
    scale, found = recovered(TRANSFORMS[transform](normalised(counts, total)))
    assert (scale.kind, scale.transform) == ("normalised", transform)
    np.testing.assert_array_equal(found, counts)


def test_logs_of_plain_counts_are_undone():
    np.testing.assert_array_equal(recovered(np.log1p(sequenced(2)))[1], sequenced(2))


@pytest.mark.parametrize("decimals", [2, 3, 4])
@pytest.mark.parametrize("typical", [0.3, 30])
def test_rounded_logs_are_not_taken_for_multiples_of_the_last_digit(typical, decimals):
    counts = sequenced(typical)
    scale, found = recovered(np.log1p(normalised(counts)).round(decimals))
    assert scale.transform == "log"
    np.testing.assert_allclose(normalised(found), normalised(counts), rtol=0.05, atol=0.3)


@pytest.mark.parametrize("total", [1e4, 1e6])
def test_rounded_cpm_is_not_taken_for_counts(total):
    counts = sequenced(0.3)
    scale, found = recovered(normalised(counts, total).round())
    assert scale.kind == "normalised"
    np.testing.assert_array_equal(found, counts)


def test_counts_that_were_thinned_to_one_total_are_counts():
    counts = np.random.default_rng(0).multinomial(500, normalised(rates(1), 1))
    assert recovered(counts)[0].kind == "counts"


@pytest.mark.parametrize(
    ("values", "declared", "transform"),
    [
        (np.log1p(normalised(rates(1))), "auto", "log"),
        (np.log2(1 + normalised(rates(1), 1e6)), "auto", "log2"),
        (normalised(rates(1), 100), "auto", "linear"),
        (rates(300), "auto", "linear"),
        (np.log1p(rates(5)).round(2), "log", "log"),
        (rates(1) ** 0.55, "linear", "linear"),
    ],
)
def test_values_without_steps_keep_their_proportions(values, declared, transform):
    scale, found = recovered(values, declared)
    assert (scale.exact, scale.transform) == (False, transform)
    linear = values if transform == "linear" else {"log": np.e, "log2": 2}[transform] ** values - 1
    np.testing.assert_allclose(found * scale.unit, linear, rtol=1e-4, atol=0.01 * np.median(linear))


QUANTILES = np.tile(3 + 12 * np.linspace(0, 1, 400) ** 0.7, (60, 1))
LOGGED_TWICE = np.log1p(np.log1p(normalised(sequenced(1))))


@pytest.mark.parametrize(
    ("values", "declared", "message"),
    [
        (np.log1p(rates(5)), "auto", "do not show their scale"),
        (rates(1) ** 0.55, "auto", "do not show their scale"),
        (np.random.default_rng(0).permuted(QUANTILES, axis=1), "auto", "do not show their scale"),
        (LOGGED_TWICE, "auto", "do not show their scale"),
        (LOGGED_TWICE, "log", "logarithms of logarithms"),
        (rates(300), "log2", "too large for a logarithm"),
    ],
)
def test_a_scale_is_never_guessed(values, declared, message):
    with pytest.raises(UnknownScale, match=message):
        recovered(values, declared)


def test_even_steps_overrule_a_wrong_declaration():
    np.testing.assert_array_equal(recovered(np.log1p(sequenced(2)), "log2")[1], sequenced(2))


def test_declared_counts_are_rounded():
    np.testing.assert_array_equal(recovered(rates(1), "counts")[1], rates(1).round())


def test_sparse_values_without_steps_become_small_counts():
    counts = sequenced(0.2)
    lengths = np.random.default_rng(1).uniform(0.8, 1.25, 400)
    scale, found = recovered(normalised(counts / lengths, 1e6))
    assert scale.kind == "sparse"
    np.testing.assert_array_equal(found > 0, counts > 0)
    assert found.sum() == pytest.approx(counts.sum(), rel=0.3)


def test_the_user_may_name_the_transform():
    assert recovered(np.log2(1 + rates(5)), "log2")[0].transform == "log2"
