"""Tell what an expression matrix holds by looking at its values, and turn it back into counts.

Normalising multiplies a row's counts by one number, so its values stay whole multiples of a
unit: the value of one count. A log hides those even steps, and only its own inverse restores
them. That identifies the transform and the counts together. Values without such steps are read
only if their transform is declared or beyond doubt: nothing is guessed.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from cotf.errors import UnknownScale
from cotf.io.counts import with_values

LOG_RATIO = "log2-ratio"
CURE = (
    "Give raw counts, or say what the values are with --expression-scale: counts (fractional "
    "ones), linear (TPM and the like), or log, log2 or log10 (of 1 + the level)."
)
LOG_OF_BASE = {"log": 1.0, "log2": np.log(2), "log10": np.log(10)}
_LARGEST_LOG = 30  # log2 of a billion
_ROWS_INSPECTED = 200
_STEPS_INSPECTED = 12  # of a row's smallest values, which rounding harms least
_STEP_TOLERANCE = 0.1  # counts
_LEAST_STEPPED = 0.95  # of the rows; rounding may blur the steps of the deepest
_MEDIAN_OF_DENSE = 100  # counts: enough that rounding costs nothing
# Rows with more zeros show their counting noise, which the test must know. Read as dense, rows
# with 22% zeros gave 22% false calls, and rows with 3% zeros gave 2%.
_MOST_ZEROS_OF_DENSE = 0.05
_LEAST_GENES = 20  # seen in a row, for its lack of single counts to mean anything


@dataclass(frozen=True)
class Scale:
    """How values relate to counts.

    `kind` is one of
    - counts: whole numbers as they stand
    - normalised: whole multiples of a unit in each row, so the counts can be recovered
    - fractional: declared as counts that a tool has corrected or shared out; they are rounded
    - sparse: levels without even steps; the low values of a row stand for one count
    - dense: levels without even steps and with few zeros; `unit` stands for one count in all rows
    - ratios: like dense, but each gene is relative to a reference of its own
    """

    kind: str
    transform: str = "linear"
    unit: float = 1.0

    @property
    def exact(self) -> bool:
        return self.kind in ("counts", "normalised")

    @property
    def keeps_depth(self) -> bool:
        """Whether a row's counts still follow its sequencing depth."""
        return self.exact or self.kind == "fractional"


def infer_scale(values: csr_array, declared: str = "auto", path: Path | None = None) -> Scale:
    """The scale of finite, positive values. No row may be empty."""
    if are_counts(values):
        return Scale("counts")
    largest = values.max(axis=1).toarray().ravel()
    sample = values[rows_to_inspect(np.diff(values.indptr), largest)]
    return scale_of_sample(sample, largest.max(), declared, path)


def are_counts(values: csr_array) -> bool:
    """Whole numbers, unless they are rounded CPM: no single counts beside zeros or equal totals."""
    if not np.array_equal(values.data, np.rint(values.data)):
        return False
    if values.nnz < _LEAST_GENES * values.shape[0] or values.shape[0] < 3:
        return True
    if np.mean(np.minimum.reduceat(values.data, values.indptr[:-1]) == 1) > 0.1:
        return True
    width = len(np.unique(values.indices))
    return 2 * values.nnz > values.shape[0] * width and not _has_equal_totals(values)


def rows_to_inspect(lengths: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """Rows from shallow to deep, whatever order the file has them in."""
    return np.lexsort((largest, lengths))[:: max(1, len(lengths) // _ROWS_INSPECTED)]


def scale_of_sample(sample: csr_array, largest: float, declared: str, path: Path | None) -> Scale:
    """For values that are not counts, from the `rows_to_inspect` and the largest value of all.

    Even steps are proof, and so overrule what is declared.
    """
    if declared == LOG_RATIO:  # `undo_ratios` has made them positive
        return Scale("ratios", unit=float(np.median(sample.data)) / _MEDIAN_OF_DENSE)
    if stepped := _stepped_transform(sample, largest):
        return Scale("normalised", stepped)
    if declared == "counts":
        return Scale("fractional")
    transform = _evident_transform(sample, largest, path) if declared == "auto" else declared
    if transform not in _possible_transforms(largest):
        raise UnknownScale(
            f"holds {largest:,.0f}, which is too large for a logarithm. {CURE}", path
        )
    linear = _linear(sample, transform)
    if transform != "linear" and _stepped_transform(linear, linear.data.max()):
        message = "holds logarithms of logarithms. Give raw counts, or take the log only once."
        raise UnknownScale(message, path)
    zeros = 1 - linear.nnz / (linear.shape[0] * len(np.unique(linear.indices)))
    if zeros > _MOST_ZEROS_OF_DENSE:
        return Scale("sparse", transform)
    return Scale("dense", transform, float(np.median(linear.data)) / _MEDIAN_OF_DENSE)


def to_counts(values: csr_array, scale: Scale) -> csr_array:
    if scale.kind == "counts":
        return values.astype(np.float32, copy=False)
    counts = _linear(values, scale.transform).copy()
    for row in _rows(counts):
        if scale.kind == "normalised":
            row /= _unit(row)[0]
        elif scale.kind == "sparse":
            row[:] = np.maximum(row / np.quantile(row, 0.1), 1)
    counts.data = np.rint(counts.data / scale.unit).astype(np.float32)
    counts.eliminate_zeros()
    return counts


def undo_ratios(values: csr_array) -> csr_array:
    """A log-ratio of 0 is a value like any other."""
    with np.errstate(over="ignore"):
        return csr_array(np.exp2(values.toarray()))


def _possible_transforms(largest: float) -> list[str]:
    return ["linear", *(LOG_OF_BASE if largest <= _LARGEST_LOG else ())]


def _stepped_transform(sample: csr_array, largest: float) -> str | None:
    """The transform whose inverse gives nearly all rows even steps."""
    if _steps_are_rounding(sample):
        return None
    misfits = {
        name: np.array([_unit(row)[1] for row in _rows(_linear(sample, name))])
        for name in _possible_transforms(largest)
    }
    best = min(misfits, key=lambda name: misfits[name].mean())
    return best if np.mean(misfits[best] < _STEP_TOLERANCE) >= _LEAST_STEPPED else None


def _evident_transform(sample: csr_array, largest: float, path: Path | None) -> str:
    """Without steps: values too large for logs, or the one inverse that evens the totals."""
    possible = _possible_transforms(largest)
    if len(possible) > 1:
        # Quantile-normalised rows have equal totals on every scale, which tells nothing.
        possible = [name for name in possible if _has_equal_totals(_linear(sample, name))]
    if len(possible) != 1:
        raise UnknownScale(f"holds no counts, and its values do not show their scale. {CURE}", path)
    return possible[0]


def _rows(values: csr_array) -> list[np.ndarray]:
    """Views of each row's stored values."""
    return [row for row in np.split(values.data, values.indptr[1:-1]) if len(row)]


def _linear(values: csr_array, transform: str) -> csr_array:
    linear = with_values(values, values.data.astype(np.float64))
    if transform != "linear":
        linear.data = np.expm1(linear.data * LOG_OF_BASE[transform])
    return linear


def _smallest(row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row's smallest distinct values, and the step up to each."""
    levels = np.unique(row)[:_STEPS_INSPECTED]
    return levels, np.diff(levels, prepend=0)


def _unit(row: np.ndarray) -> tuple[float, float]:
    """The value of one count, and how far (in counts) the row strays from its multiples."""
    levels, steps = _smallest(row)
    for counts_in_smallest_step in (1, 2):
        counts = np.rint(steps * counts_in_smallest_step / steps.min()).cumsum()
        unit = levels[-1] / counts[-1]
        misfit = np.abs(levels / unit - counts).max()
        if misfit < _STEP_TOLERANCE:
            return unit, misfit
    return levels[0] / np.rint(levels[0] / steps.min()), 1.0


def _steps_are_rounding(sample: csr_array) -> bool:
    """Any values have even steps of 0.01 once they are written with two decimals."""
    step = np.median([_smallest(row)[1].min() for row in _rows(sample)])
    return any(
        step < 3.5 * 10.0**-decimals
        and np.allclose(sample.data, sample.data.round(decimals), rtol=2e-7, atol=0)
        for decimals in range(7)
    )


def _has_equal_totals(linear: csr_array) -> bool:
    totals = linear.sum(axis=1)
    return len(totals) > 1 and totals.std() < 0.001 * totals.mean()
