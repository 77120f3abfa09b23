import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cotf.binding import copies
from cotf.binding.dna import encode
from cotf.simulation.dna import reverse_complement


def random_dna(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def mutated(rng, dna, share):
    return "".join(rng.choice(list("ACGT")) if rng.random() < share else base for base in dna)


def repeated_share(sequences):
    dna = encode(sequences)
    counts = np.add.reduceat(copies.repeated_bases(dna).astype(int), dna.starts[:-1])
    return counts / list(map(len, sequences))


@given(st.integers(0, 1000))
def test_diverged_copies_on_either_strand_are_found_and_unique_dna_is_not(seed):
    rng = np.random.default_rng(seed)
    element = random_dna(rng, 200)
    family = [mutated(rng, element, 0.12) for _ in range(30)]
    family[::2] = map(reverse_complement, family[::2])
    share = repeated_share([*family, *(random_dna(rng, 200) for _ in range(30))])
    assert share[0] == 0
    assert share[1:30].mean() > 0.8
    assert not share[30:].any()


def test_a_site_that_many_regions_share_is_no_repeat_but_a_tandem_array_is():
    rng = np.random.default_rng(0)
    site = random_dna(rng, 24)
    regions = [random_dna(rng, 90) + site + random_dna(rng, 90) for _ in range(300)]
    share = repeated_share([*regions, "GGAA" * 50])
    assert not share[:-1].any()
    assert share[-1] > 0.95


def test_sorting_the_words_in_parts_finds_the_same_copies(monkeypatch):
    rng = np.random.default_rng(1)
    regions = [random_dna(rng, 100) for _ in range(20)] * 2
    monkeypatch.setattr(copies, "_WORDS_AT_ONCE", 1000)
    assert repeated_share(regions).tolist() == [0] * 20 + [1] * 20
