"""Are the called region pairs on a list of known pairs more often than other tested pairs?"""

from itertools import product

import pandas as pd

from cotf.data import PAIR
from cotf.network.pairs import families
from cotf.validation.examined import Examined
from cotf.validation.matching import compare_pairs


def known_region_pairs(pairs: pd.DataFrame, known: pd.DataFrame) -> tuple[pd.DataFrame, ...]:
    """The rows of `KNOWN_CANDIDATES` and of `KNOWN_TESTS`.

    The sites do not tell a family's members apart, so a known pair of any two members counts. A
    large family is in more known pairs, which the comparison allows for. Pairs within one family
    are left out, as are bare half-sites.
    """
    pairs = pairs[
        (pairs["tf_a"] != pairs["tf_b"]) & (pairs[["family_a", "family_b"]] != "").all(axis=1)
    ]
    on_list, sides = set(map(tuple, known[PAIR].to_numpy())), families(pairs)
    known_as = [
        ",".join(
            f"{a}+{b}" for a, b in product(*tfs) if a != b and (min(a, b), max(a, b)) in on_list
        )
        for tfs in zip(*sides, strict=True)
    ]
    pairs = pairs.assign(known_as=pd.Series(known_as, pairs.index, object))
    is_known = (pairs["known_as"] != "").to_numpy()
    called = Examined(pairs[pairs["called"]], "called region")
    sizes = pairs.assign(n_genes=pairs["n_regions"] + 1)
    tests = compare_pairs(sizes, called, "known", is_known)
    return pairs.assign(examined=pairs["called"])[is_known], tests
