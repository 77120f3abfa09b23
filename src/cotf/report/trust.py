"""Whether to trust the test across cells: its decoys, and the fit of its nets."""

from functools import partial

import pandas as pd

from cotf.report import figures
from cotf.report.histogram import Histogram
from cotf.report.page import Block, Plot, count
from cotf.report.results import Results

_POOR_FIT = 0.1


def checks(results: Results) -> list[Block]:
    return [*_calibration(results), *_fit(results.models.r2)]


def decoy_verdict(results: Results) -> str:
    """What the decoys say about the error rate."""
    n_tested, decoys = len(results.digest.p), results.decoys
    if not decoys.p.count():
        return "This run has no decoys (pairs without sites near the gene) to check its errors by."
    told = (
        "Decoys are pairs without sites near the gene, put through the same test. "
        f"Called: {decoys.called.sum():,} of {count(decoys.p.count(), 'decoy')}, and "
        f"{len(results.calls):,} of {count(n_tested, 'candidate')}. "
    )
    by_decoys = decoys.called.sum() * n_tested / decoys.p.count()
    if not by_decoys:
        return f"{told}So the decoys give no sign of false calls."
    told += f"At the decoys' rate, about {max(by_decoys, 1):,.0f} of the candidates would be called"
    if by_decoys <= results.fdr * len(results.calls):
        return f"{told}, which is within the false discovery rate."
    return (
        f"{told}, which is more than the false discovery rate allows. Pairs may act here without "
        "sites, or the model may miss something, such as a batch: treat the calls with caution."
    )


def _calibration(results: Results) -> list[Block]:
    if not results.digest.p:
        return []
    caption = (
        "Where nothing cooperates, points lie on or under the line. True pairs lift the "
        "candidates' upper end and leave the decoys where they are."
    )
    draw = partial(
        figures.draw_qq, candidates=results.digest.p, decoys=Histogram([results.decoys.p])
    )
    told, decoys = decoy_verdict(results), results.decoys.p.dropna()
    if len(decoys):
        told += f" Of them, {(decoys < 0.01).mean():.2%} have p < 0.01; chance gives up to 1%."
    return [told, Plot.on_axes(draw, caption, (5, 3.2))]


def _fit(r2: pd.Series) -> list[Block]:
    if not r2.count():
        return []
    return [
        f"On samples that they never saw, the nets explain a median of {max(r2.median(), 0):.0%} "
        f"of a gene's variance. Under {_POOR_FIT:.0%}, a Shapley score means little; that is so "
        f"for {(r2 < _POOR_FIT).sum():,} of {count(len(r2), 'gene')}.",
        Plot.on_axes(
            partial(figures.draw_fit, r2=r2), "The fit of each gene; below 0 counts as 0.", (5, 2)
        ),
    ]
