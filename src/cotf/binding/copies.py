"""Repeats, found from the regions' own DNA, so that a genome need not be soft-masked.

Copies of a repeat hold the same sites and often respond alike, so they are not independent
evidence. Two stretches are copies if they share a word and stay alike around it, without gaps.
"""

import numba
import numpy as np

from cotf.binding.dna import OTHER, Dna, T

_WORD = 14  # a copy of 200 bases that differs from its consensus in 15% keeps some 20 such words
# Matches less mismatches. The longest motifs reach 20 and two joined ones 30; unrelated DNA
# adds 10 to that once in 60,000 tries.
_ALIKE = 40
_GIVE_UP = 12  # below the best score so far; copies that agree in 70% seldom fall that far
_COMPARED = 3  # earlier places of a word, since the nearest may hold it by chance
_WORDS_AT_ONCE = 16_000_000  # 128 MB to sort


def repeated_bases(dna: Dna) -> np.ndarray:
    """For each of `dna.bases`, whether it copies earlier DNA, on either strand.

    The first copy is spared. A tandem repeat, such as (CA)n, is a copy of itself.
    """
    repeated = np.zeros(len(dna.bases), np.bool_)
    parts = 1 + len(dna.bases) // _WORDS_AT_ONCE
    for part in range(parts):
        words = _list_words(dna.bases, part, parts)
        words.sort()
        _mark_copies(dna.bases, words, repeated)
    return repeated


def without_repeats(dna: Dna) -> Dna:
    """The DNA with its repeats made unknown bases, which no motif matches."""
    return Dna(np.where(repeated_bases(dna), np.uint8(OTHER), dna.bases), dna.starts)


@numba.njit(cache=True)
def _list_words(bases: np.ndarray, part: int, parts: int) -> np.ndarray:
    """One part of the words. The bits hold the word, its start, and the strand that spells it."""
    words, n_words = np.empty(len(bases), np.int64), 0  # pages that stay unused take no memory
    forward = reverse = known = 0
    for end in range(len(bases)):
        base = int(bases[end])
        known = 0 if base == OTHER else known + 1
        forward = (forward << 2 | base & 3) & (4**_WORD - 1)
        reverse = reverse >> 2 | (T - (base & 3)) << 2 * (_WORD - 1)
        word = min(forward, reverse)
        if known >= _WORD and (word * 2654435761 & 0xFFFFFFFF) * parts >> 32 == part:
            words[n_words] = word << 34 | (end - _WORD + 1) << 1 | (reverse < forward)
            n_words += 1
    return words[:n_words]


@numba.njit(cache=True)
def _mark_copies(bases: np.ndarray, words: np.ndarray, repeated: np.ndarray) -> None:
    for at in range(1, len(words)):
        start = words[at] >> 1 & (2**33 - 1)
        for earlier in range(at - 1, max(at - _COMPARED, 0) - 1, -1):
            if words[earlier] >> 34 != words[at] >> 34 or repeated[start]:
                break
            other = words[earlier] >> 1 & (2**33 - 1)
            way = -1 if (words[earlier] ^ words[at]) & 1 else 1
            before = other - 1 if way == 1 else other + _WORD
            after = other + _WORD if way == 1 else other - 1
            left, left_score = _extend(bases, start - 1, -1, before, -way)
            right, right_score = _extend(bases, start + _WORD, 1, after, way)
            if left_score + _WORD + right_score >= _ALIKE:
                repeated[start - left : start + _WORD + right] = True


@numba.njit(cache=True)
def _extend(bases: np.ndarray, at: int, step: int, other: int, other_step: int) -> tuple[int, int]:
    """The length and score of the best alignment that goes on from two places."""
    score = best = length = best_length = 0
    # The last base is an OTHER, so both ends of the array stop it.
    while bases[at] != OTHER and bases[other] != OTHER and score > best - _GIVE_UP:
        expected = bases[other] if step == other_step else T - bases[other]
        score += 1 if bases[at] == expected else -1
        at, other, length = at + step, other + other_step, length + 1
        if score > best:
            best, best_length = score, length
    return best_length, best
