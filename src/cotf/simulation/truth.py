"""How the calls of a run compare with the planted truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Recovery:
    planted: int
    called: int
    found: int  # planted and called
    rightly_signed: int

    @property
    def false(self) -> int:
        return self.called - self.found

    def told(self, what: str) -> str:
        return (
            f"found: {self.found} of {self.planted} planted {what}, {self.rightly_signed} with the "
            f"right sign; false: {self.false} of {self.called} calls."
        )


def compare_with_truth(calls: pd.DataFrame, truth: pd.DataFrame, where: str = "gene") -> Recovery:
    """A call is true if the pair was planted `where` it is called: on that gene, or group."""
    found = calls.merge(truth, on=[where, "tf_a", "tf_b"])
    rightly_signed = int((np.sign(found.effect) == found["sign"]).sum())
    return Recovery(len(truth), len(calls), len(found), rightly_signed)
