"""Which rows the validations examine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cotf import journal
from cotf.data import PAIR, ROW
from cotf.settings.validation import Examining

RANKED_COLUMNS = (*ROW, "shapley", "p", "called")  # of interactions.tsv
_LARGEST_SHARE = 0.1  # top candidates must leave others to be compared with


@dataclass(frozen=True)
class Examined:
    rows: pd.DataFrame
    label: str  # "called", "called region" or "top candidate"

    def among(self, pairs: pd.DataFrame) -> np.ndarray:
        return listed(pairs, self.rows, PAIR)


def examine(blocks: Iterable[pd.DataFrame], settings: Examining) -> Examined:
    """The calls. Where there is none, the best candidates, labelled so."""
    calls, leaders, n_rows, n_calls = [], list[pd.DataFrame](), 0, 0
    for rows in blocks:
        calls.append(rows[rows["called"]])
        n_rows, n_calls = n_rows + len(rows), n_calls + len(calls[-1])
        if not n_calls:
            leaders = [best_rows(pd.concat([*leaders, rows]), settings.top_candidates)]
    if n_calls:
        examined = Examined(pd.concat(calls, ignore_index=True), "called")
    else:
        top = leaders[0].head(int(np.ceil(_LARGEST_SHARE * n_rows)))
        examined = Examined(top.reset_index(drop=True), "top candidate")
    journal.note(examined=examined.label, examined_rows=len(examined.rows))
    return examined


def examine_regions(targets: pd.DataFrame) -> Examined:
    """Only the called pairs have their regions listed, so no others can stand in for them."""
    rows = targets[ROW].drop_duplicates()
    journal.note(examined="called", examined_rows=len(rows.drop_duplicates(PAIR)))
    return Examined(rows, "called region")


def join_tests(parts: Mapping[str, pd.DataFrame], key: Sequence[str] = ()) -> pd.DataFrame:
    """The tests' rows, each with its `test`. Of several rows with one `key`, the first stays."""
    named = [rows.assign(test=test) for test, rows in parts.items()]
    rows = pd.concat([rows for rows in named if len(rows)] or named[:1], ignore_index=True)
    return rows.drop_duplicates(key) if key else rows


def best_rows(rows: pd.DataFrame, most: int) -> pd.DataFrame:
    return rows.iloc[lowest(most, *merit_keys(rows))]


def merit_keys(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """What ranks rows, lowest first: p, then the Shapley score, which is all the paper has."""
    return rows["p"].fillna(1).to_numpy(), -rows["shapley"].to_numpy()


def lowest(most: int, first: np.ndarray, *then: np.ndarray) -> np.ndarray:
    """The first few positions of a stable sort by some keys, without sorting the rest."""
    near = np.arange(len(first))
    if most < len(first):
        near = near[~(first > np.partition(first, most)[most])]
    return near[np.lexsort([key[near] for key in (*then[::-1], first)])[:most]]


def listed(rows: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> np.ndarray:
    """Whether each row's key is among those of the others."""
    return pd.MultiIndex.from_frame(rows[key]).isin(pd.MultiIndex.from_frame(others[key]))
