"""From the tested terms to one row for each pair, with its group, sign, kind and spacing."""

from typing import Any

import numpy as np
import pandas as pd

from cotf.binding.families import core, frequencies
from cotf.regions.linear import unit
from cotf.regions.naming import Library
from cotf.regions.search import Search
from cotf.regions.words import Word, half_sites
from cotf.statistics import q_values

_ALIGNED = 0.6  # the cosine from which a pair's profile is read as that of its single effects
_OPENING = 1.5  # how much stronger a closing effect must be, to name the group; most TFs open
_CONTRASTS = ("joint", "near", "spacing", "half-site")
# By the bits of A, C, G and T.
_IUPAC = "NACMGRSVTWYHKDBN"


def describe_terms(
    search: Search, families: pd.DataFrame, groups: list[str], library: Library
) -> pd.DataFrame:
    """The terms, with their p, names, group and effect. `families` has a row for each motif."""
    about, scores, singles = search.terms.about, search.scores, search.null.singles[: len(families)]
    a, b = about["a"].to_numpy(), about["b"].to_numpy()
    padded = np.vstack([singles, 0 * singles[:1]])
    total, profile = padded[a] + padded[b], scores.profile
    cosine = (unit(total) * unit(profile)).sum(axis=1)
    aligned = np.abs(cosine) > _ALIGNED
    # Against the typical group, so that an effect in one group does not read as one in the rest.
    own, own_total = (it - np.median(it, axis=1, keepdims=True) for it in (profile, total))
    strength = np.where(aligned[:, None], own * np.sign(cosine)[:, None], own)
    agrees = ~aligned[:, None] | (strength * own_total > 0)
    group = (np.where(strength > 0, _OPENING, 1) * np.abs(strength) * agrees).argmax(axis=1)
    at = np.arange(len(about)), group
    direction = np.where(aligned & (total[at] < 0), -1, 1)
    terms = about.assign(
        log_p=scores.log_p,
        group=np.array(groups, object)[group],
        direction=direction,
        effect=profile[at] * direction,
        effect_error=scores.error[at],
        effect_a=padded[a, group],
        effect_b=padded[b, group],
    )
    for side in "ab":
        named = families[["tf", "family"]].reindex(terms[side]).to_numpy()
        terms[[f"tf_{side}", f"family_{side}"]] = named
    for row in np.flatnonzero(b < 0):
        activity = pd.Series(profile[row], groups)
        partner = _partner(a[row], about["choice"][row], activity, singles, families, library)
        terms.loc[row, ["tf_b", "family_b"]] = partner
    return terms


def call_pairs(
    terms: pd.DataFrame, families: pd.DataFrame, library: Library, fdr: float
) -> pd.DataFrame:
    """The best term of each pair, under its number in `terms`. If `swapped`, tf_a is its b."""
    swapped = terms["tf_a"] > terms["tf_b"]
    terms = terms.assign(swapped=swapped, p=np.exp(terms["log_p"]))
    for name in ("tf", "family", "effect"):
        both = [f"{name}_a", f"{name}_b"]
        terms.loc[swapped, both] = terms.loc[swapped, both[::-1]].to_numpy()
    ranked = terms.sort_values(["log_p", "tf_a", "tf_b"], kind="stable")
    pairs = ranked.drop_duplicates(["tf_a", "tf_b"])
    pairs = pairs.assign(q=q_values(pairs["p"]), evidence="", spacing="")
    pairs = pairs.assign(called=pairs["q"] < fdr)
    # A word that is neither called nor any TF's has counted as a test, and tells nothing more.
    pairs = pairs[pairs["called"] | (pairs[["family_a", "family_b"]] != "").all(axis=1)].copy()
    pairs["kind"] = np.where(pairs["called"], _kinds(pairs), "none").astype(object)
    passing = ranked[ranked["p"] <= pairs["p"][pairs["called"]].max()].groupby(["tf_a", "tf_b"])
    matrices = [library.matrices[number] for number in families["number"]]
    for row, pair in pairs[pairs["called"]].iterrows():
        own = passing.get_group((pair["tf_a"], pair["tf_b"]))
        pairs.loc[row, "evidence"] = ",".join(
            it for it in _CONTRASTS if it in ",".join(own["contrast"])
        )
        for _, term in own[own["contrast"].isin(_CONTRASTS[2:])].head(1).iterrows():
            pairs.loc[row, "spacing"] = _spacing(term, matrices)
    return pairs


def _kinds(pairs: pd.DataFrame) -> np.ndarray:
    """Less than the sum is redundancy if both TFs act one way, and together they still do."""
    a, b = (pairs[name] * pairs["direction"] for name in ("effect_a", "effect_b"))
    weaker = np.minimum(a, b)
    redundant = (weaker > 0) & (a + b + pairs["effect"] > weaker / 2)
    kinds = {
        "homotypic": pairs["tf_a"] == pairs["tf_b"],
        "synergy": pairs["effect"] > 0,
        "redundancy": redundant,
    }
    return np.select(list(kinds.values()), list(kinds), "antagonism")


def _partner(
    anchor: int,
    word: Word,
    activity: pd.Series,
    singles: np.ndarray,
    families: pd.DataFrame,
    library: Library,
) -> tuple[str, str]:
    """The TF and family of a distant word: by a dimer's motif, or an active TF's half-site.

    Failing both, the word is its own name.
    """
    own = families.iloc[anchor]
    if tfs := library.dimer_partners(own["number"], own["family"].split(","), *word):
        tf = tfs[library.agreement(tfs, activity).argmax()]
        listed = (it for it in families["family"] if tf in it.split(","))
        return tf, ",".join(dict.fromkeys([tf, *next(listed, tf).split(",")]))
    cosines = unit(singles) @ unit(activity.to_numpy())
    for motif in np.argsort(-cosines, kind="stable"):
        family = families.iloc[motif]
        if cosines[motif] > _ALIGNED and family["active"] and motif != anchor:
            halves = map(_spell, half_sites(library.matrices[family["number"]]))
            if any(_spell(word.bases) in half for half in halves):
                return family["tf"], family["family"]
    return _spell(word.bases), ""


def _spacing(term: Any, matrices: list[np.ndarray]) -> str:
    """The two cores or words as they read along the DNA, with the bases between them."""
    first = _consensus(matrices[term["a"]])
    if term["contrast"] == "half-site":
        second, offset = _spell(term["choice"].bases), term["choice"].offset
        behind, gap = offset < 0, -offset - len(second) if offset < 0 else offset - len(first)
    else:
        gap, behind, opposite = term["choice"] // 4, term["choice"] & 2, term["choice"] & 1
        second = _consensus(matrices[term["b"]][::-1, ::-1] if opposite else matrices[term["b"]])
    if gap < 0:  # the word has the base that they share
        first, gap = first[-gap:] if behind else first[:gap], 0
    return f" N{gap} ".join((second, first) if behind else (first, second))


def _consensus(counts: np.ndarray) -> str:
    shares = frequencies(counts[:, slice(*core(counts))])
    common = shares >= shares.max(axis=0) / 2
    return "".join(
        _IUPAC[bits] if bits.bit_count() < 3 else "N"
        for bits in (2 ** np.arange(4) @ common).tolist()
    )


def _spell(bases: tuple[int, ...]) -> str:
    return "".join("ACGT"[base] for base in bases)
