"""Fit genes by either method, and put what is found into the rows of the tables."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from cotf.io.studies import Frames, Study, joined
from cotf.kinetics.direct import fit_directly
from cotf.kinetics.genes import Fit, Gene, can_fit, genes_of, only
from cotf.kinetics.logics import all_logics, formula, named
from cotf.kinetics.planning import knocked_out
from cotf.parallel import map_in_processes
from cotf.settings.kinetics import KineticsSettings
from cotf.tables.kinetics import BY_GENE, CONFIDENCES, CURVES, KNOCK_OUTS, LOGICS, STAGE_LOGICS

CLEAR = 0.8
_PLAUSIBLE, _MOST_ALTERNATIVES = 0.95, 5
_GENES_A_JOB = 500


def fit_genes(
    study: Study, settings: KineticsSettings, positions: Sequence[int], threads: int = 1
) -> Frames:
    """The rows of the genes at `positions`. None depends on which others are fitted with it."""
    starts = range(0, max(len(positions), 1), _GENES_A_JOB)
    jobs = [only(study, positions[start : start + _GENES_A_JOB]) for start in starts]
    work = partial(_fit_job, settings, knocked_out(study.courses, settings))
    return joined(list(map_in_processes(work, jobs, threads)))


def _fit_job(settings: KineticsSettings, together: list[str], study: Study) -> Frames:
    method, times, windows = _method(settings, study), study.courses.times, settings.windows()
    rows: dict = {table: [] for table in BY_GENE}
    for gene, observed in zip(genes_of(study), study.courses.values, strict=True):
        fit = method(gene)
        call = _call(gene, fit)
        rows[LOGICS].append(call)
        for stage, (first, last) in windows.items():
            part = gene.where((first <= gene.times) & (gene.times <= last))
            rows[STAGE_LOGICS].append(_call(part, method(part)) | {"stage": stage})
        if fit is None:
            continue
        curve = fit.curve(gene.occupancy, times)
        call["r2"] = 1 - np.nanmean((observed - curve) ** 2) / gene.values.var()
        rows[CURVES] += zip([gene.name] * len(times), times, observed, curve, strict=True)
        for at in np.flatnonzero(fit.confidence >= settings.min_confidence).tolist():
            rows[CONFIDENCES].append((gene.name, *_named(gene, at), fit.confidence[at]))
        if call["verdict"] == "clear" or settings.method == "paper":
            rows[KNOCK_OUTS] += _knock_outs(gene, fit, call, together, times, curve)
    return {table: pd.DataFrame(found, columns=table.names) for table, found in rows.items()}


def _method(settings: KineticsSettings, study: Study) -> Callable[[Gene], Fit | None]:
    method: Callable[[Gene], Fit] = partial(fit_directly, study=study)
    if settings.method == "paper":
        from cotf.kinetics.taylor import fit_taylor  # scikit-learn is slow to import

        method = fit_taylor
    return lambda gene: method(gene) if gene.tfs and can_fit(gene.times, gene.values) else None


def _named(gene: Gene, logic: int) -> tuple[str, str, str]:
    return named(all_logics(len(gene.tfs))[logic], gene.tfs)


def _call(gene: Gene, fit: Fit | None) -> dict:
    """A gene's row of `logics.tsv`. `none` competes like any logic."""
    row = {"gene": gene.name, "logic": "none", "tf_a": "", "tf_b": "", "n_tfs": len(gene.tfs)}
    row |= {"alternatives": "", "closest": "", "undetermined": ""}
    if fit is None:
        unbound = not gene.tfs and len(gene.values)
        return row | {"confidence": 1.0, "verdict": "unbound" if unbound else "uninformative"}
    called = int(fit.confidence.argmax())
    row |= dict(zip(("logic", "tf_a", "tf_b"), _named(gene, called), strict=True))
    row |= {"confidence": fit.confidence[called], "alternatives": _alternatives(gene, fit, called)}
    row["closest"] = formula(*_named(gene, fit.best))
    if called != fit.best:
        return row | {"verdict": "unexplained" if fit.confidence[called] > 0.5 else "ambiguous"}
    verdict = "clear" if fit.confidence[called] >= CLEAR else "ambiguous"
    return row | fit.parameters | {"verdict": verdict, "undetermined": ", ".join(fit.undetermined)}


def _alternatives(gene: Gene, fit: Fit, called: int) -> str:
    order = np.argsort(-fit.confidence, kind="stable")
    held = order[: np.searchsorted(fit.confidence[order].cumsum(), _PLAUSIBLE) + 1]
    others = held[held != called]
    listed = [
        f"{formula(*_named(gene, at))} ({fit.confidence[at]:.2f})"
        for at in others[:_MOST_ALTERNATIVES]
    ]
    more = len(others) - len(listed)
    return "; ".join([*listed, f"{more} more"] if more else listed)


def _knock_outs(
    gene: Gene, fit: Fit, call: dict, together: list[str], times: np.ndarray, curve: np.ndarray
) -> Iterator[tuple]:
    """The direct effect of losing TFs. Those that remain keep their measured levels."""
    own = {call["tf_a"], call["tf_b"]} - {""}
    losses = [[tf] for tf in sorted(own)]
    if len(together) > 1 and own.intersection(together):
        losses.append(together)
    for lost in losses:
        present = np.array([tf not in lost for tf in gene.tfs])
        without = fit.curve(gene.occupancy * present[:, None], times).clip(0)
        ratios = (
            after / before if before > 0 else np.nan
            for after, before in ((without.mean(), curve.mean()), (without[-1], curve[-1]))
        )
        yield gene.name, ",".join(lost), *ratios
