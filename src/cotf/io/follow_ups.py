"""Checks on the folders of the commands that follow up a finished run."""

from pathlib import Path

import pandas as pd

from cotf.errors import InputError, examples

_ROLES = {"gene": "target", "tf_a": "tf", "tf_b": "tf", "tf_c": "tf"}


def of_same_run(calls: pd.DataFrame, genes: pd.DataFrame, folder: Path) -> pd.DataFrame:
    """The `calls`, unless they name a target or a TF that is none in the table `GENES`."""
    for column in calls.columns.intersection([*_ROLES]):
        if unknown := set(calls[column].unique()) - set(genes["gene"][genes[_ROLES[column]]]):
            raise InputError(
                f"has calls on {examples(sorted(unknown))}, which the prepared folder lacks. "
                "Give the folders of one run.",
                folder,
            )
    return calls
