"""Tables as short JSON, which `records` of `web/elements.js` unpacks."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd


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
