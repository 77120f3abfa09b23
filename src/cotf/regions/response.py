"""The response: each region's log level in each group, and whether it holds across donors."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import stdtrit

# Of the median positive value. Below that, a log would mostly magnify counting noise.
_PSEUDOCOUNT = 0.5
_CLIPPED = 0.95  # quantile, so that a few globins do not set a group's depth
_SIGNED = 0.1  # of the largest value; correcting counts for a background leaves less than that
_DONOR_P = 0.05  # one-sided. The regions carry the evidence; the donors need only agree with it
_MOST_T = 3.0  # two donors would need 6.3, which counting noise alone denies to half of true calls


@dataclass(frozen=True)
class Pooled:
    """The rows of a matrix, such as cells, summed by donor and group."""

    sums: np.ndarray  # (donors, groups, features); one donor if there are none
    sizes: np.ndarray  # (donors, groups), the rows in each sum
    groups: list[str]
    features: list[str]
    ids: dict[str, str] = field(default_factory=dict)  # the gene of each id
    chance: float = 0.0  # that random sets of the rows would differ as much as the groups

    def only(self, features: np.ndarray) -> Self:
        names = [self.features[at] for at in features]
        return replace(self, sums=self.sums[:, :, features], features=names)

    @cached_property
    def means(self) -> np.ndarray:
        """(groups, features)."""
        return self.sums.sum(axis=0, dtype=float) / self.sizes.sum(axis=0)[:, None]

    @cached_property
    def is_signed(self) -> bool:
        """Whether the values are centred logs or the like. A few slightly below 0 are read as 0."""
        return bool(self.means.min() < -_SIGNED * self.means.max())

    @cached_property
    def levels(self) -> np.ndarray:
        """(features, groups): log2 of the share of each group's depth, plus a pseudocount.

        Values of both signs are on such a scale already, and stay as they are. Other scales need
        not be known, since the test learns a response curve.
        """
        return self._levels(self.means)

    def without_each_donor(self) -> Iterator[np.ndarray]:
        """`levels` with one donor left out in turn. Nothing, if there are no donors."""
        sums, sizes = self.sums.sum(axis=0, dtype=float), self.sizes.sum(axis=0)
        for own, size in zip(self.sums, self.sizes, strict=True) if len(self.sums) > 1 else ():
            yield self._levels((sums - own) / (sizes - size)[:, None])

    def _levels(self, means: np.ndarray) -> np.ndarray:
        if self.is_signed:
            return np.ascontiguousarray(means.T)
        return np.log2(np.ascontiguousarray(_by_depth(means).T) + self._pseudocount)

    @cached_property
    def _pseudocount(self) -> float:
        medians = [np.median(row[row > 0]) for row in _by_depth(self.means) if row.any()]
        return _PSEUDOCOUNT * float(np.median(medians))


def holds_across_donors(estimate: np.ndarray, without_each: list[np.ndarray]) -> np.ndarray:
    """A jackknife t-test: whether the estimate's sign stands against the donors' differences."""
    if not (donors := len(without_each)):
        return np.ones(estimate.shape, bool)
    error = np.sqrt((donors - 1) * np.var(without_each, axis=0))
    return np.abs(estimate) > error * min(stdtrit(donors - 1, 1 - _DONOR_P), _MOST_T)


def _by_depth(means: np.ndarray) -> np.ndarray:
    depths = [
        np.minimum(row, np.quantile(row[row > 0], _CLIPPED)).mean() if row.max() > 0 else 1
        for row in means
    ]
    return np.maximum(means, 0) / np.array(depths)[:, None]
