"""Which motifs match the same sites."""

from collections.abc import Sequence

import numpy as np

# JASPAR's GATAs lie above this among themselves, as do its CEBPs, RUNXs and EBFs. GATA1 and OTX2,
# which share five bases, lie below, as do TCF4 and MAX, or SPI1 and ETS1.
SAME_FAMILY = 0.8
_INFORMATIVE = 0.7  # bits; about three quarters of the sites have one base there


def frequencies(counts: np.ndarray) -> np.ndarray:
    """(4, positions), each column summing to 1."""
    return (counts + 0.2) / (counts + 0.2).sum(axis=0)


def core(counts: np.ndarray) -> tuple[int, int]:
    """The start and end of a motif without its uninformative flanks."""
    shares = frequencies(counts)
    bits = 2 + (shares * np.log2(shares)).sum(axis=0)
    informative = np.flatnonzero(bits >= min(_INFORMATIVE, bits.max() / 2))
    return int(informative[0]), int(informative[-1]) + 1


def similarity(first: Sequence[np.ndarray], second: Sequence[np.ndarray]) -> np.ndarray:
    """(first, second), for count matrices: how their scores correlate along random DNA.

    That is the cosine of the centred frequencies, at the best shift and on the better strand.
    """
    ours, theirs = _stacked(first), _stacked(second)
    best = np.zeros((len(ours), len(theirs)), np.float32)
    for strand in (ours, _stacked([counts[::-1, ::-1] for counts in first])):
        for shift in range(1 - strand.shape[1], theirs.shape[1]):
            a, b = strand[:, max(0, -shift) :], theirs[:, max(0, shift) :]
            width = min(a.shape[1], b.shape[1])
            cosines = a[:, :width].reshape(len(a), -1) @ b[:, :width].reshape(len(b), -1).T
            np.maximum(best, cosines, out=best)
    return best


def family_leaders(alike: np.ndarray) -> np.ndarray:
    """For motifs in order of merit, given their `similarity`: the motif that leads each's family.

    A motif joins the earlier leader that it is most like, or else leads a family of its own.
    """
    leader = np.arange(len(alike))
    for motif in range(1, len(alike)):
        to_leaders = np.where(leader[:motif] == np.arange(motif), alike[motif, :motif], 0)
        if to_leaders.max() >= SAME_FAMILY:
            leader[motif] = to_leaders.argmax()
    return leader


def _stacked(matrices: Sequence[np.ndarray]) -> np.ndarray:
    """(motifs, positions, 4), of unit length and padded with zeros."""
    stacked = np.zeros((len(matrices), max(it.shape[1] for it in matrices), 4), np.float32)
    for row, counts in zip(stacked, matrices, strict=True):
        centred = frequencies(counts).T - 0.25
        row[: len(centred)] = centred / max(float(np.linalg.norm(centred)), 1e-9)
    return stacked
