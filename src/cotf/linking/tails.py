"""How often decoy pairs of a peak and a gene reach a z-score."""

import numpy as np

_STEP, _STEPS = 0.02, 2000  # of |z|
# Cells in which both would be seen by chance. The fewer, the more one such cell moves z, so pairs
# are compared only with decoys of their own class.
_CLASSES = (1, 4, 16, 64)


class Tails:
    def __init__(self) -> None:
        self._counts = np.zeros((len(_CLASSES) + 1, _STEPS), int)

    def add(self, z: np.ndarray, together: np.ndarray) -> None:
        places = np.ravel_multi_index(_places(z, together), self._counts.shape)
        self._counts += np.bincount(places, minlength=self._counts.size).reshape(-1, _STEPS)

    def p(self, z: np.ndarray, together: np.ndarray) -> np.ndarray:
        """The share of the decoys of each pair's class whose |z| is as large; 0 if none is."""
        beyond = self._counts[:, ::-1].cumsum(axis=1)[:, ::-1]
        return (beyond / beyond[:, :1].clip(1))[_places(z, together)]


def _places(z: np.ndarray, together: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.searchsorted(_CLASSES, together), np.minimum(abs(z) / _STEP, _STEPS - 1).astype(int)
