"""The default method: each logic's posterior probability, and the kinetics of the best."""

from functools import partial

import numpy as np
from scipy.special import stdtrit

from cotf.io.studies import Study
from cotf.kinetics import laplace
from cotf.kinetics.equation import Equation
from cotf.kinetics.evidence import Weighed, weigh
from cotf.kinetics.genes import Fit, Gene
from cotf.kinetics.laplace import BALANCE, DECAY, DELAY, SATURATION, STRENGTH
from cotf.kinetics.logics import OR
from cotf.kinetics.population import posterior

# A rate is undetermined if its interval spans more than this factor, and a delay if its interval
# covers more than this share of those allowed.
_WIDEST_FACTOR, _WIDEST_DELAY = 5.0, 0.6
_PARAMETERS = 5


def fit_directly(gene: Gene, study: Study) -> Fit:
    weighed = weigh(gene, study)
    confidence = posterior(weighed, study.population)
    best = int(confidence[:-1].argmax())
    equation = weighed.equation(best)
    curve = partial(equation.curve, gene.grid)
    if not _beats_a_constant(gene, curve(gene.occupancy, gene.times)):
        confidence = np.append(np.zeros(len(confidence) - 1), 1.0)
    parameters: dict[str, float] = {}
    undetermined = []
    for name, (value, low, high) in _intervals(weighed, best, equation).items():
        widest = low + _WIDEST_DELAY * study.max_delay if name == "delay" else low * _WIDEST_FACTOR
        if not (high <= widest and equation.strength > 0):
            value = np.nan
            undetermined.append(name)
        parameters |= {name: value, f"{name}_low": low, f"{name}_high": high}
    return Fit(confidence, best, parameters, undetermined, curve)


def _beats_a_constant(gene: Gene, fitted: np.ndarray) -> bool:
    """Whether a curve explains more of the variance than its parameters would of noise.

    The evidence weighs low values most, so a curve can win by them alone and miss the course.
    """
    by_chance = min((_PARAMETERS - 1) / (len(fitted) - 1), 0.5)
    return bool(np.mean((gene.values - fitted) ** 2) < (1 - by_chance) * gene.values.var())


def _intervals(
    weighed: Weighed, logic: int, equation: Equation
) -> dict[str, tuple[float, float, float]]:
    """Estimates with 95% intervals, from this gene alone."""
    n = len(weighed.problem.times)
    freedom = max(n - _PARAMETERS, 1)
    reach = stdtrit(freedom, 0.975) * np.sqrt(n / freedom)
    covariance = np.linalg.inv(weighed.curvatures[logic])
    by = np.eye(6)
    strength, balance = equation.strength, laplace.BALANCE_SPREAD * by[BALANCE]
    # Each rate, and the gradient of its log.
    rates = {
        "decay": (equation.decay, laplace.DECAY_SPREAD * by[DECAY]),
        "strength": (strength, by[STRENGTH]),
        "max_rate": (
            strength / equation.saturation,
            by[STRENGTH] - laplace.SATURATION_SPREAD * by[SATURATION],
        ),
    }
    if equation.logic[0] == OR:
        rates["strength"] = strength * equation.balance, by[STRENGTH] + balance
        rates["strength_b"] = strength / equation.balance, by[STRENGTH] - balance
    intervals = {}
    for name, (value, gradient) in rates.items():
        factor = np.exp(reach * np.sqrt(abs(gradient @ covariance @ gradient)))
        intervals[name] = value, value / factor, value * factor
    step = by[DELAY] * reach * np.sqrt(abs(covariance[DELAY, DELAY]))
    ends = (weighed.modes[logic] + side * step for side in (-1, 1))
    low, high = (laplace.natural(weighed.problem, end)[1] for end in ends)
    return intervals | {"delay": (max(equation.delay, 0), max(low, 0), max(high, 0))}
