"""Which TF a motif stands for. Many TFs match the same sites, and expression tells them apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from cotf.binding.families import SAME_FAMILY, core, frequencies, similarity
from cotf.io.motif_formats import Motif
from cotf.io.names import match_names
from cotf.regions.response import Pooled

_LONGER = 2  # bases by which a dimer's core must outreach its TFs' own, to be two sites in one
_UNLIKE = 0.6  # the similarity of FOS and JUN is above this, that of ELK1 and FOXO1 far below
_ENOUGH = np.log2(30)  # per million. More RNA makes a TF no likelier: many act at this level
_UNMEASURED = np.log2(10)  # the RNA assumed for a TF that the file lacks: 10 per million
# A motif that is 0.1 less like the family's best must have twice the RNA to be as likely.
_LIKENESS = 10


@dataclass(frozen=True)
class Library:
    motifs: Sequence[Motif]
    tfs: list[tuple[str, ...]]  # of each motif, spelled as in the expression
    rna: pd.DataFrame  # log2(1 + per million), of the TFs that have it, by group

    @classmethod
    def of(cls, motifs: Sequence[Motif], binders: pd.DataFrame, rna: Pooled | None) -> "Library":
        names = sorted(set(binders["tf"]), reverse=True)
        spelling = match_names(names, rna.features, rna.ids) if rna else {}
        first = {name.upper(): name for name in names}
        spelled = binders["tf"].map(lambda name: spelling.get(name) or first[name.upper()])
        of_motif = spelled.groupby(binders["motif"].to_numpy()).agg(
            lambda it: tuple(sorted(set(it)))
        )
        levels = pd.DataFrame()
        if rna and rna.groups:
            shares = np.maximum(rna.means, 0)
            shares *= 1e6 / np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
            logs = np.log2(1 + shares) if not rna.is_signed else rna.means
            levels = pd.DataFrame(logs.T, rna.features, rna.groups).loc[
                sorted(set(spelling.values()))
            ]
        return cls(motifs, [of_motif[motif.id] for motif in motifs], levels)

    @cached_property
    def matrices(self) -> list[np.ndarray]:
        return [motif.counts for motif in self.motifs]

    @cached_property
    def alike(self) -> np.ndarray:
        return similarity(self.matrices, self.matrices)

    @cached_property
    def composite(self) -> np.ndarray:
        """Whether a motif holds two TFs' sites, as GATA1::TAL1 does. It would hide the pair.

        It does if it is longer than its TFs' own motifs, or if those are unlike one another.
        """
        widths = np.array([end - start for start, end in map(core, self.matrices)])
        composite = np.zeros(len(widths), bool)
        for dimer, tfs in enumerate(self.tfs):
            if len(tfs) > 1 and (own := [self._alone[tf] for tf in tfs if tf in self._alone]):
                longer = max(widths[it].min() for it in own) <= widths[dimer] - _LONGER
                composite[dimer] = longer or self.alike[np.ix_(own[0], own[-1])].max() < _UNLIKE
        return composite

    @cached_property
    def _alone(self) -> dict[str, list[int]]:
        """The motifs of each TF that has some of its own."""
        alone = defaultdict(list)
        for motif, tfs in enumerate(self.tfs):
            if len(tfs) == 1:
                alone[tfs[0]].append(motif)
        return dict(alone)

    def family(self, motif: int, activity: pd.Series) -> list[str]:
        """The TFs that match the motif's sites, likeliest first, given its effect in each group."""
        alike = self.alike[motif] * ~self.composite
        members = sorted(np.flatnonzero(alike >= SAME_FAMILY), key=alike.__getitem__)
        likeness = {tf: alike[member] for member in members for tf in self.tfs[member]}
        likeness |= dict.fromkeys(self.tfs[motif], 1.001)  # its own TFs win a tie
        merit = self.agreement([*likeness], activity) + _LIKENESS * np.array([*likeness.values()])
        return [tf for _, tf in sorted(zip(-merit, likeness, strict=True))]

    def agreement(self, tfs: list[str], activity: pd.Series) -> np.ndarray:
        """Each TF's log RNA where the activity is high, plus its excess over where it is low."""
        shared = self._shared(activity)
        rna = self.rna.reindex(tfs)
        if len(shared) < 2:
            return np.minimum(rna.max(axis=1).fillna(_UNMEASURED).to_numpy(float), _ENOUGH)
        effect = (shared - shared.mean()).to_numpy()
        high, low = (
            np.average(rna[shared.index], axis=1, weights=np.maximum(side, 0) ** 2 + 1e-12)
            for side in (effect, -effect)
        )
        return np.nan_to_num(np.minimum(high, _ENOUGH) + high - low, nan=_UNMEASURED)

    def correlation(self, tf: str, activity: pd.Series) -> float:
        shared = self._shared(activity)
        if (
            tf not in self.rna.index
            or len(shared) < 3
            or self.rna.loc[tf, shared.index].nunique() < 2
        ):
            return np.nan
        return float(shared.corr(self.rna.loc[tf, shared.index]))

    def dimer_partners(
        self, motif: int, family: list[str], bases: Sequence[int], offset: int
    ) -> list[str]:
        """The TFs that a composite motif of the library puts at a word beside this motif's core."""
        anchor = frequencies(self.matrices[motif][:, slice(*core(self.matrices[motif]))]) - 0.25
        partners = set()
        for dimer in np.flatnonzero(self.composite):
            if set(family).isdisjoint(self.tfs[dimer]):
                continue
            both = [
                frequencies(it) for it in (self.matrices[dimer], self.matrices[dimer][::-1, ::-1])
            ]
            fits = [_fits(it - 0.25, anchor) for it in both]
            strand = int(np.argmax([fit.max() for fit in fits]))
            columns = fits[strand].argmax() - anchor.shape[1] + 1 + offset + np.arange(len(bases))
            inside = (columns >= 0) & (columns < both[strand].shape[1])
            agreeing = both[strand].argmax(axis=0)[columns[inside]] == np.array(bases)[inside]
            if agreeing.all() and len(agreeing) >= 3:
                partners.update(set(self.tfs[dimer]) - set(family))
        return sorted(partners)

    def _shared(self, activity: pd.Series) -> pd.Series:
        return activity[activity.index.isin(self.rna.columns)]


def _fits(longer: np.ndarray, shorter: np.ndarray) -> np.ndarray:
    """The product of two matrices at each shift, from where they first share a column."""
    rows = zip(longer, shorter, strict=True)
    return np.sum([np.correlate(first, second, "full") for first, second in rows], axis=0)


def one_name_each(families: Sequence[list[str]]) -> list[str]:
    """The likeliest TF of each family that an earlier one has not taken, or else a numbered one."""
    names: dict[str, None] = {}
    for family in families:
        numbered = (f"{family[0]}#{number}" for number in range(2, len(families) + 2))
        names[next(it for options in (family, numbered) for it in options if it not in names)] = (
            None
        )
    return list(names)
