"""What is learnt across genes before any one is fitted.

How the data are to be read is a property of the experiment, so a sample of genes decides it:
each choice goes to the option under which their courses are most probable.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache

import numpy as np
from scipy.special import logsumexp

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.names import match_names
from cotf.io.studies import LEAST_TIMES, Courses, Study
from cotf.kinetics.evidence import weigh
from cotf.kinetics.genes import can_fit, genes_of, only
from cotf.kinetics.logics import KINDS
from cotf.kinetics.noise import noise_shapes
from cotf.kinetics.occupancy import on_grid, smooth, solving_grid, usual_step
from cotf.kinetics.order import follow_time
from cotf.kinetics.population import UNLEARNT, learn
from cotf.settings.kinetics import KineticsSettings
from cotf.statistics import generator

# Each log scale: the natural log of its base, and what was added before the log was taken.
_LOGS = {
    "log2": (np.log(2), 0),
    "ln": (1.0, 0),
    "log10": (np.log(10), 0),
    "log2p1": (np.log(2), 1),
    "log1p": (1.0, 1),
}
_LARGEST_LEVEL = 2.0**30
_DRIFTS = (0.1, 0.3, 1.0, 3.0, 10.0)
_GENES_FOR_READING, _GENES_FOR_PRIORS = 48, 256
# The log evidence by which an option must beat the one before it.
_MARGIN, _DRIFT_MARGIN = 3.0, 1.5
# A scale must gain this much more for each gene, since skewed noise alone favours a stronger one.
_SCALE_MARGIN = 1.0


@dataclass(frozen=True)
class Reading:
    scale: str
    smoothed_tfs: bool = False  # the TFs' noise is of measurement, and drives nothing
    steady_before: bool = True  # the TFs did not change before the first sample
    own_maximum: bool = False  # a TF's level is divided by its own maximum, not that of all
    drift: float = 0.0


def plan(courses: Courses, settings: KineticsSettings) -> Study:
    _check_windows(courses, settings)
    max_delay = _max_delay(courses.times) if settings.max_delay is None else settings.max_delay
    if max_delay > np.ptp(courses.times):
        raise InputError(f"--max-delay is {max_delay:g}. Give at most the length of the course.")
    if settings.method == "cotf" and not courses.given_occupancy:
        courses = _without_own_levels(courses)
    knocked_out(courses, settings)
    scales = _scales(courses, settings.course_scale)
    order = _pilot_genes(courses, settings.seed)
    if order and settings.method == "cotf":
        pilot_values = courses.values[order[:_GENES_FOR_PRIORS]]
        if not follow_time(courses.times, pilot_values, settings.seed):
            courses, order = _without_courses(courses, order), []
    read = _reader(courses, float(max_delay))
    reading = Reading(scales[0])
    if order and (settings.method == "cotf" or len(scales) > 1):
        chosen = _choose(read, order[:_GENES_FOR_READING], scales, courses)
        reading = chosen if settings.method == "cotf" else Reading(chosen.scale)
    study = read(reading, list(range(len(courses.genes))))
    if order and settings.method == "cotf":
        pilot = genes_of(only(study, order[:_GENES_FOR_PRIORS]))
        study = replace(study, population=learn([weigh(gene, study) for gene in pilot]))
        journal.note(kind_shares=dict(zip(KINDS, study.population.shares.round(3), strict=True)))
    journal.note(**asdict(reading), longest_delay=max_delay)
    return study


def knocked_out(courses: Courses, settings: KineticsSettings) -> list[str]:
    """The TFs of `--knock-out`, as the data spell them."""
    asked = list(filter(None, map(str.strip, (settings.knock_out or "").split(","))))
    tfs = sorted(courses.edges["tf"].unique())
    matched = match_names(asked, tfs)
    if unknown := [name for name in asked if name not in matched]:
        raise InputError(
            f"--knock-out has {examples(unknown)}, which has no course or is tried at no gene. "
            f"Choose from {examples(tfs, 20) or 'none'}."
        )
    return sorted(set(matched.values()))


def _without_courses(courses: Courses, genes: list[int]) -> Courses:
    names, values = [courses.genes[at] for at in genes], courses.values.copy()
    journal.drop("genes", "the samples are no smoother in time than in a shuffled order", names)
    values[genes] = np.nan
    return replace(courses, values=values)


def _without_own_levels(courses: Courses) -> Courses:
    """An occupancy made from a gene's own course explains it, whatever regulates it."""
    own = courses.edges["tf"] == courses.edges["gene"]
    journal.drop("TFs at their own gene", "a level explains itself", courses.edges["tf"][own])
    return replace(courses, edges=courses.edges[~own])


def _max_delay(times: np.ndarray) -> float:
    """An eighth of the course; in a short one two steps, if that is no more than a quarter."""
    span, step = np.ptp(times), usual_step(times)
    return float(np.clip(2 * step, span / 8, span / 4))


def _check_windows(courses: Courses, settings: KineticsSettings) -> None:
    times = np.unique(courses.times)
    for stage, (first, last) in settings.windows().items():
        if (inside := ((first <= times) & (times <= last)).sum()) < LEAST_TIMES:
            raise InputError(
                f"--stages: {stage} holds {inside} of the time points, which run from "
                f"{times[0]:g} to {times[-1]:g}. Give windows of at least {LEAST_TIMES}."
            )


def _scales(courses: Courses, asked: str) -> list[str]:
    """The scales that the values may be on."""
    levels = np.append(courses.values, [] if courses.given_occupancy else courses.profiles)
    if np.isnan(levels).all():
        return ["linear"]
    low, high = np.nanmin(levels), np.nanmax(levels)
    possible = ["linear"] + [
        scale
        for scale, (base, added) in _LOGS.items()
        if max(high, -low) * base < np.log(_LARGEST_LEVEL) and (low >= 0 or not added)
    ]
    if asked not in ("auto", *possible):
        raise InputError(
            f"--course-scale is {asked}, but the values run from {low:g} to {high:g}. "
            f"Choose from {', '.join(possible)}."
        )
    return possible if asked == "auto" else [asked]


def _linear(values: np.ndarray, scale: str) -> np.ndarray:
    return values if scale == "linear" else np.exp(values * _LOGS[scale][0]) - _LOGS[scale][1]


def _pilot_genes(courses: Courses, seed: int) -> list[int]:
    """The genes that can be fitted, in a random order."""
    bound = set(courses.edges["gene"])
    seen = ~np.isnan(courses.values)
    usable = [
        at
        for at, gene in enumerate(courses.genes)
        if gene in bound and can_fit(courses.times[seen[at]], courses.values[at, seen[at]])
    ]
    return generator(seed, "logictrn pilot").permutation(usable).tolist()


def _reader(courses: Courses, max_delay: float) -> Callable[[Reading, list[int]], Study]:
    """A function that gives the study of some genes under a reading."""
    grid = solving_grid(courses.times, max_delay)
    times = courses.profile_times

    @cache
    def levels(scale: str, smoothed: bool) -> np.ndarray:
        linear = _linear(courses.profiles, scale)
        return smooth(times, linear) if smoothed else linear

    def profiles(reading: Reading) -> np.ndarray:
        scale = "linear" if courses.given_occupancy else reading.scale
        tfs = on_grid(times, levels(scale, reading.smoothed_tfs), grid, reading.steady_before)
        if courses.given_occupancy:
            return tfs.clip(0, 1)
        highest = tfs[:, grid >= times[0]].max(axis=1, keepdims=True)
        return tfs / np.maximum(highest if reading.own_maximum else highest.max(initial=0), 1e-300)

    def read(reading: Reading, genes: list[int]) -> Study:
        values = _linear(courses.values[genes], reading.scale)
        names = [courses.genes[at] for at in genes]
        linear = replace(
            courses, genes=names, values=values, profiles=profiles(reading), profile_times=grid
        )
        noise = noise_shapes(courses.times, values)
        return Study(linear, noise, max_delay, reading.drift, UNLEARNT)

    return read


def _choose(
    read: Callable[[Reading, list[int]], Study],
    genes: list[int],
    scales: list[str],
    courses: Courses,
) -> Reading:
    """Settle one question at a time. Drift comes last, or it would hide a wrong answer."""

    @cache
    def support(reading: Reading) -> float:
        study = read(reading, genes)
        logs = np.array([weigh(gene, study).by_kind() for gene in genes_of(study)])
        total = logsumexp(logs + np.log(UNLEARNT.shares), axis=1).sum()
        if reading.scale == "linear":
            return total
        # The density of the values as given, not of their transform.
        base = _LOGS[reading.scale][0]
        return total + np.nansum(base * courses.values[genes] + np.log(base))

    def better(reading: Reading, rival: Reading, margin: float = _MARGIN) -> Reading:
        return rival if support(rival) > support(reading) + margin else reading

    reading = Reading(scales[0], smoothed_tfs=True)
    decisive = _MARGIN + _SCALE_MARGIN * len(genes)
    for scale in scales[1:]:
        reading = better(reading, replace(reading, scale=scale), decisive)
    reading = better(reading, replace(reading, steady_before=False))
    reading = better(reading, replace(reading, smoothed_tfs=False))
    if not courses.given_occupancy:
        reading = better(reading, replace(reading, own_maximum=True), decisive)
    drifting = reading
    for drift in _DRIFTS:
        if support(replace(reading, drift=drift)) < support(drifting):
            break
        drifting = replace(reading, drift=drift)
    return better(reading, drifting, _DRIFT_MARGIN)
