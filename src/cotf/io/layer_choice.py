"""Choose the matrix of an h5ad that holds the cells' expression."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cotf import journal
from cotf.errors import InputError, UnknownScale, examples
from cotf.io.layers import Layer
from cotf.io.scale import LOG_RATIO, infer_scale, to_counts
from cotf.io.tally import Reader
from cotf.settings.expression import ExpressionFile

_ROWS_JUDGED = 100
_COUNTS = re.compile("count|umi|raw.", re.IGNORECASE)
# The layers of velocity and labelling tools, each of which holds a part of the counts.
_PART = re.compile(
    r"splic|ambig|span|nascent|mature|intron|exon|(?<![a-z])(ambient|new|old)(?![a-z])",
    re.IGNORECASE,
)


class _Look(NamedTuple):
    layer: Layer
    are_levels: bool  # finite and not negative
    kind: str  # `counts` or `normalised` if it gives exact counts, and otherwise empty
    totals: np.ndarray  # of those counts, for the first genes or all

    @property
    def is_usual(self) -> bool:
        name = self.layer.name
        return name in ("X", "raw") or bool(_COUNTS.search(name) and not _PART.search(name))


def choose_layer(
    layers: list[Layer], names: np.ndarray, rows: np.ndarray, choice: ExpressionFile, path: Path
) -> Layer:
    """One that is no minor part; then one with exact counts, a usual name, and most genes."""
    offered = [layer for layer in layers if choice.layer in (None, layer.name)]
    if not offered:
        found = examples((layer.name for layer in layers), 20)
        message = f"has no layer {choice.layer!r}. Choose from {found}."
        raise InputError(message if layers else "holds no matrix. Export it again.", path)
    if len(offered) == 1 or choice.expression_scale == LOG_RATIO:
        return offered[0]
    looks = [_look(Reader(layer, names, path), rows[:_ROWS_JUDGED]) for layer in offered]

    def merit(look: _Look) -> tuple[int, ...]:
        is_plain = look.kind == "counts", bool(_COUNTS.search(look.layer.name))
        is_sound = not _is_minor(look, looks), bool(look.kind), look.are_levels, look.is_usual
        return *is_sound, len(look.layer.features), *is_plain

    best = max(looks, key=merit).layer
    passed = [it for it in offered if it is not best]
    journal.note(layers_passed_over=[_describe(layer, best) for layer in passed])
    return best


def _look(reader: Reader, rows: np.ndarray) -> _Look:
    if (values := reader.glance(rows)) is not None:
        with suppress(UnknownScale):
            if (scale := infer_scale(values)).exact:
                totals = np.trim_zeros(to_counts(values, scale).sum(axis=0), "b")
                return _Look(reader.layer, True, scale.kind, totals)
    return _Look(reader.layer, values is not None, "", np.zeros(0))


def _is_minor(look: _Look, looks: list[_Look]) -> bool:
    """Of the parts, all but the largest of several. Of other layers, those under half of one."""
    if look.layer.name in ("X", "raw"):
        return False
    rivals = [it for it in looks if it.kind and it is not look and it.layer.name != "raw"]
    if _PART.search(look.layer.name):
        rivals = [it for it in rivals if _PART.search(it.layer.name)]
        return not (look.kind and rivals) or any(_ratio(look, it) < 1 for it in rivals)
    return bool(look.kind) and any(_ratio(look, it) < 0.5 for it in rivals)


def _ratio(look: _Look, rival: _Look) -> float:
    """Of their counts in the genes that both looks reached. Layers share their genes."""
    reach = min(len(look.totals), len(rival.totals))
    return look.totals[:reach].sum() / max(rival.totals[:reach].sum(), 1)


def _describe(layer: Layer, chosen: Layer) -> str:
    has_more = len(layer.features) > len(chosen.features)
    return f"{layer.name} (which has {len(layer.features):,} genes)" if has_more else layer.name
