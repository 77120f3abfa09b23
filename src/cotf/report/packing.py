"""Tables as short JSON, which `web/elements.js` unpacks."""

import math
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cotf.data import PAIR


def packed_table(frame: pd.DataFrame, columns: Sequence[str]) -> dict[str, Any]:
    cells = [[short(value) for value in frame[name].tolist()] for name in columns]
    return {"columns": columns, "rows": list(zip(*cells, strict=True))}


def short(value: object) -> object:
    """Three digits of a fraction, and None for what is missing."""
    if not isinstance(value, float):
        return None if value == "" else value
    if value.is_integer():
        return int(value)
    return float(f"{value:.3g}") if math.isfinite(value) else None


def packed_pairs(tfs: pd.Index, rows: pd.DataFrame, ends: Sequence[str] = PAIR) -> str:
    """A bit for each ordered pair of TFs: whether it is among the rows."""
    first, second = (tfs.get_indexer(rows[end]) for end in ends)
    kept = (first >= 0) & (second >= 0)
    bits = np.zeros((len(tfs), len(tfs)), bool)
    bits[first[kept], second[kept]] = True
    return b64encode(np.packbits(bits).tobytes()).decode()
