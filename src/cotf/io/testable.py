"""Whether the test across cells can rely on some values. It models counts of independent rows."""

import numpy as np

from cotf.errors import UnknownScale
from cotf.io.expression import Expression
from cotf.io.scale import CURE
from cotf.settings.expression import PrepareSettings
from cotf.statistics import within_groups

# Measured cells and bulk samples reached 0.26. Averages of 15 neighbours and imputations from
# 10 to 60 components gave 0.40 or more.
_MOST_SHARED_NOISE = 0.38
_LEAST_RESIDUAL = 0.01  # of the variance; bulk samples of seven studies leave 6%
# In a small, deep panel the genes predict one another, so counts get the benefit of the doubt.
_LEAST_GENES_OF_COUNTS, _LEAST_GENES = 100, 20
_TOO_FEW_FOR_DEPTH = 10  # genes; depths from so few gave false calls in simulations
# These three bound the time and the memory.
_GENES, _PROBES, _ROWS_FOR_COMPONENTS = 400, 300, 4000
_COMPONENTS = 30  # the usual number for the cells' types and states


def require_testable(expression: Expression, settings: PrepareSettings) -> None:
    """Raise `UnknownScale` for an unknown scale or depth, or for smoothed values."""
    if settings.method == "paper":
        return
    if not expression.scale.exact and settings.expression_scale == "auto":
        message = f"holds no counts, and none can be recovered from its values. {CURE}"
        raise UnknownScale(message, expression.path)
    if len(expression.genes) <= _TOO_FEW_FOR_DEPTH and not expression.depth_column:
        raise UnknownScale(
            f"has {len(expression.genes)} genes, too few to tell a cell's depth from its TFs. "
            "Give all genes, or each cell's total count as --depth-column.",
            expression.path,
        )
    if (shared := shared_noise(expression, settings.max_cells)) > _MOST_SHARED_NOISE:
        raise UnknownScale(
            f"holds smoothed or imputed values, or metacells that share cells: the noise of "
            f"neighbouring rows has a correlation of {shared:.2f}. No error rate holds on such "
            "values. Give the counts from before that step.",
            expression.path,
        )


def shared_noise(expression: Expression, most_rows: int) -> float:
    """The typical correlation between the residuals of a row and of its nearest neighbour.

    Residuals are what batch and the leading components leave of the log levels. Half of the genes
    find the neighbour and the other half judge it, so independent rows give about 0.
    """
    best_seen = np.argsort(-expression.detected, kind="stable")[:_GENES]
    genes = best_seen[expression.detected[best_seen] > 0]
    if len(genes) < (_LEAST_GENES_OF_COUNTS if expression.scale.exact else _LEAST_GENES):
        return 0.0
    rows = slice(most_rows)  # the rows are ordered by a hash, so these are a random sample
    size = (expression.depth[rows] / expression.depth.mean()).astype(np.float32)
    logs = expression.counts.take(rows).dense(genes)
    logs /= size[:, None]
    logs = within_groups(np.log1p(logs, out=logs), expression.batch[rows])
    logs /= np.maximum(logs[:_ROWS_FOR_COMPONENTS].std(axis=0), 1e-6)
    some = logs[:_ROWS_FOR_COMPONENTS]
    directions = np.linalg.eigh(some.T @ some)[1][:, ::-1]
    most = min(_COMPONENTS, len(logs) // 10, len(genes) // 5)

    def residuals(number: int) -> np.ndarray:
        return logs - logs @ directions[:, :number] @ directions[:, :number].T

    if expression.scale.exact:
        return _agreement(residuals(most))
    # An imputation from few components leaves nothing, or shows only if fewer are taken out.
    if (least := residuals(most)).var() < _LEAST_RESIDUAL:
        return 1.0
    return max(_agreement(least), _agreement(residuals(most // 2)))


def _agreement(residuals: np.ndarray) -> float:
    finding, judging = (
        half / np.maximum(np.linalg.norm(half, axis=1, keepdims=True), 1e-12)
        for half in (residuals[:, ::2], residuals[:, 1::2])
    )
    likeness = finding[:_PROBES] @ finding.T
    np.fill_diagonal(likeness, -1)
    return float(np.median(np.sum(judging[:_PROBES] * judging[likeness.argmax(axis=1)], axis=1)))
