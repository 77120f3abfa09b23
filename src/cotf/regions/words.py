"""Half-sites: a short word at one offset from a motif's site, against the motif's other sites.

A partner often binds only part of its motif, which no scan would find: TAL1 binds CAG beside
GATA1, and IRF8 binds GAAA beside PU.1. A word that touches the site may instead be a flank which
the TF itself prefers. So the site's matrix is first learnt anew, flanks included, and a touching
word must be the half-site of a TF that is active in the same groups.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from cotf.binding.dna import OTHER, T
from cotf.binding.families import core, frequencies
from cotf.parallel import in_threads
from cotf.regions.linear import Regression, unit
from cotf.regions.selection import LEAST_SITES
from cotf.regions.sequence import Regions
from cotf.regions.terms import HALF_SITE_SHARE, LEAST_WEIGHT, WIDEST_SPACING, Terms

_LENGTHS = (3, 4)  # a longer half-site shows in its four best bases
_HALF = max(_LENGTHS)
FLANK = WIDEST_SPACING + _HALF
_TOUCHING = 4  # bases of gap within which a TF itself may insist on a word
_OWN_FLANK = 7  # and within which it may prefer single bases: a matrix's weak ends, and three more
_GAPS = np.arange(-1, WIDEST_SPACING + 1)  # two TFs may share the base between them
_WORDS_A_MOTIF = 4  # the best, at different places; only these are tested in full
_SAME_GROUPS = 0.5  # the cosine of two TFs' profiles


class Word(NamedTuple):
    bases: tuple[int, ...]  # on the strand of the motif
    offset: int  # of its first base, from the start of the motif's core


def surroundings(regions: Regions, sites: pd.DataFrame) -> np.ndarray:
    """(sites, bases): the cores of one motif's sites with `FLANK` either side, on its strand."""
    names = ("start", "end", "reverse", "peak")
    start, end, reverse, peak = (sites[name].to_numpy()[:, None] for name in names)
    places = np.arange(-FLANK, (end - start).max() + FLANK) * np.where(reverse, -1, 1)
    places += np.where(reverse, end - 1, start)
    starts = regions.dna.starts
    bases = regions.dna.bases[places.clip(starts[peak] - 1, starts[peak + 1] - 1, out=places)]
    return np.where(reverse & (bases != OTHER), T - bases, bases)


def has_word(around: np.ndarray, word: Word) -> np.ndarray:
    first = FLANK + word.offset
    return (around[:, first : first + len(word.bases)] == word.bases).all(axis=1)


def half_sites(counts: np.ndarray) -> set[tuple[int, ...]]:
    """A motif's two sharpest stretches of four bases that do not overlap, on both strands."""
    shares = frequencies(counts[:, slice(*core(counts))])
    sharpness = np.convolve(np.log(shares.max(axis=0)), np.ones(_HALF), "valid")
    starts = [int(sharpness.argmax())] if shares.shape[1] >= _HALF else []
    apart = [
        at
        for at in np.argsort(-sharpness, kind="stable")
        if starts and abs(at - starts[0]) >= _HALF
    ]
    words = [shares[:, at : at + _HALF].argmax(axis=0) for at in starts + apart[:1]]
    return {tuple(it.tolist()) for word in words for it in (word, T - word[::-1])}


def word_terms(
    regions: Regions,
    sites: pd.DataFrame,
    matrices: Sequence[np.ndarray],
    singles: np.ndarray,
    residuals: np.ndarray,
    groups: np.ndarray,
    n_pairs: int,
) -> Terms:
    """The best words beside the first motifs, those that have `matrices` and `singles`.

    `singles` (motifs, components) and `residuals` (peaks, components) are whitened, and `groups`
    holds each group's contrast.
    """
    halves, own = list(map(half_sites, matrices)), unit(singles)
    active = sites[sites["motif"] < len(own)]
    cover = _cover(active[active["weight"] >= LEAST_WEIGHT], len(regions.dna.bases))
    # The half-sites' budget is split evenly. A motif's distant words share that of its pairs; a
    # pair's touching words are four half-sites, on either side of either motif.
    distant = 2 * (_GAPS >= _TOUCHING).sum() * sum(4**it for it in _LENGTHS) * len(own) / n_pairs
    tries = 2 / HALF_SITE_SHARE * np.array([distant, 16 * (_GAPS < _TOUCHING).sum()])

    def beside(group: tuple[int, pd.DataFrame]) -> list[tuple[sparse.csc_array, tuple]]:
        motif, anchors = group
        cosines = own @ own[motif]
        partners = {
            word: int(partner)
            for partner in np.argsort(cosines, kind="stable")
            if partner != motif and cosines[partner] > _SAME_GROUPS
            for word in halves[partner]
        }
        # A partner can make up for a weak site, so weak sites count for more here.
        peak, weight = anchors["peak"].to_numpy(), np.sqrt(anchors["weight"].to_numpy())
        around, found = surroundings(regions, anchors), []
        response = residuals[peak] @ own[motif] + weight**2 * np.linalg.norm(singles[motif])
        if fit := _own_preferences(around, anchors["grade"].to_numpy(), weight, response):
            along = fit.residuals(residuals[peak] @ np.vstack([own[motif], groups]).T)
            for word, partner, count in _best_words(around, weight, along, partners):
                here = has_word(around, word)
                term, others = fit.residuals(np.c_[here, count - here] * weight[:, None]).T
                term = term - others * (term @ others) / max(others @ others, 1e-9)
                column = sparse.csc_array((term, (peak, 0 * peak)), (len(residuals), 1))
                named = partner if partner >= 0 else _covering(cover, anchors[here], word)
                found.append((column, (motif, named, word, tries[int(partner >= 0)], here.sum())))
        return found

    found = [*chain(*in_threads(beside, active[active["leading"]].groupby("motif")))]
    kinds = {"a": int, "b": int, "choice": object, "tries": float, "n_words": float}
    about = pd.DataFrame([row for _, row in found], columns=[*kinds]).astype(kinds)
    columns = sparse.csc_array((len(residuals), 0)), *(column for column, _ in found)
    return Terms(sparse.hstack(columns, format="csc"), about.assign(contrast="half-site"))


def word_starts(anchors: pd.DataFrame, word: Word) -> np.ndarray:
    """Where the word would begin in the regions' DNA, beside each site."""
    mirrored = anchors["end"] - word.offset - len(word.bases)
    return np.where(anchors["reverse"], mirrored, anchors["start"] + word.offset)


def _cover(sites: pd.DataFrame, n_bases: int) -> np.ndarray:
    """For each base, the motif of the weightiest site on it, or -1."""
    sites, cover = sites.sort_values("weight", kind="stable"), np.full(n_bases, -1, np.int8)
    start, width = sites["start"].to_numpy(), (sites["end"] - sites["start"]).to_numpy()
    places = np.arange(width.sum()) + (start - width.cumsum() + width).repeat(width)
    cover[places] = sites["motif"].to_numpy().repeat(width)
    return cover


def _covering(cover: np.ndarray, anchors: pd.DataFrame, word: Word) -> int:
    """The motif in whose site the word mostly lies, or -1. Then the partner's site is whole."""
    motifs = cover[word_starts(anchors, word) + len(word.bases) // 2]
    shares = np.bincount(motifs + 1, anchors["weight"] / anchors["weight"].sum())
    return int(shares.argmax()) - 1 if shares.max() > 0.5 else -1


def _own_preferences(
    around: np.ndarray, grade: np.ndarray, weight: np.ndarray, response: np.ndarray
) -> Regression | None:
    """Each base's effect in and beside the core, and a curve of their sum. None for few sites."""
    near = around[:, FLANK - _OWN_FLANK : _OWN_FLANK - FLANK]
    letters = (near[:, :, None] == np.arange(OTHER)).reshape(len(around), -1)
    additive = np.hstack([np.c_[np.ones(len(around)), grade], letters], dtype=np.float32)
    additive *= weight[:, None]
    if len(additive) < 3 * additive.shape[1]:
        return None
    affinity = response - Regression(additive).residuals(response)
    return Regression(np.hstack([additive, np.c_[affinity**2, affinity**3]], dtype=np.float32))


def _best_words(
    around: np.ndarray, weight: np.ndarray, along: np.ndarray, partners: dict[tuple[int, ...], int]
) -> list[tuple[Word, int, np.ndarray]]:
    """Each word, its partner if it touches the core or else -1, and its count round each site."""
    width, gaps = around.shape[1] - 2 * FLANK, np.r_[_GAPS, _GAPS]
    candidates, codes = [], dict[int, np.ndarray]()
    for length in _LENGTHS:
        offsets, shape = np.r_[-length - _GAPS, width + _GAPS], (OTHER + 1,) * length
        letters = [around[:, FLANK + offsets + at] for at in range(length)]
        codes[length] = np.ravel_multi_index(letters, shape).astype(np.int16)
        places = (codes[length] + np.prod(shape) * np.arange(len(offsets))).astype(np.int32).ravel()
        pointers = np.arange(0, len(places) + 1, len(offsets), dtype=np.int32)
        size = np.prod(shape) * len(offsets), len(around)
        held = sparse.csc_array((weight.repeat(len(offsets)), places, pointers), size)
        z = np.abs(held @ along).max(axis=1) / np.sqrt(held @ weight + 1e-9)
        z *= np.bincount(places, minlength=len(z)) >= LEAST_SITES
        known = z.reshape(-1, *shape)[(slice(None), *[slice(OTHER)] * length)]
        for offset, gap, here in zip(offsets, gaps, known, strict=True):
            if gap >= _TOUCHING:
                bases = tuple(map(int, np.unravel_index(here.argmax(), here.shape)))
                candidates.append((here.max(), Word(bases, int(offset)), -1))
            elif length == _HALF:
                candidates += [(here[it], Word(it, int(offset)), tf) for it, tf in partners.items()]
    best: list[tuple[Word, int, np.ndarray]] = []
    for z, word, partner in sorted(candidates, reverse=True):
        apart = all(abs(word.offset - other.offset) >= _HALF for other, *_ in best)
        if z and apart and len(best) < _WORDS_A_MOTIF:
            code = np.ravel_multi_index(word.bases, (OTHER + 1,) * len(word.bases))
            best.append((word, partner, (codes[len(word.bases)] == code).sum(axis=1)))
    return best
