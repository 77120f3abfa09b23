"""The works that a methods paragraph may cite."""

from collections.abc import Mapping
from typing import Any

_WORKS = {
    "cotf-reg": "Choi JJ, Svaren J, Wang D (2025). CoTF-reg reveals cooperative transcription "
    "factors in oligodendrocyte gene regulation using single-cell multi-omics. Communications "
    "Biology 8:181. doi:10.1038/s42003-025-07570-6",
    "jaspar": "Castro-Mondragon JA et al. (2022). JASPAR 2022: the 9th release of the open-access "
    "database of transcription factor binding profiles. Nucleic Acids Research 50:D165–D173. "
    "doi:10.1093/nar/gkab1113",
    "moods": "Korhonen J, Martinmäki P, Pizzi C, Rastas P, Ukkonen E (2009). MOODS: fast search "
    "for position weight matrix matches in DNA sequences. Bioinformatics 25:3181–3182. "
    "doi:10.1093/bioinformatics/btp554",
    "sii": "Grabisch M, Roubens M (1999). An axiomatic approach to the concept of interaction "
    "among players in cooperative games. International Journal of Game Theory 28:547–565.",
    "taylor": "Sundararajan M, Dhamdhere K, Agarwal A (2020). The Shapley Taylor interaction "
    "index. Proceedings of Machine Learning Research 119:9259–9268.",
    "fdr": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and "
    "powerful approach to multiple testing. Journal of the Royal Statistical Society B 57:289–300.",
    "weights": "Genovese CR, Roeder K, Wasserman L (2006). False discovery control with p-value "
    "weighting. Biometrika 93:509–524. doi:10.1093/biomet/93.3.509",
}


class Citations:
    """Works are numbered as they are cited."""

    def __init__(self) -> None:
        self._cited: list[str] = []

    def __call__(self, work: str) -> str:
        if work not in self._cited:
            self._cited.append(work)
        return f"[{self._cited.index(work) + 1}]"

    def references(self) -> list[str]:
        return [_WORKS[work] for work in self._cited]

    def motifs(self, inputs: Mapping[str, Any], taxon: str) -> str:
        """Where the motifs came from, given the inputs of `run.json`."""
        sources = [inputs[name]["file"] for name in ("motifs", "extra_motifs") if name in inputs]
        if "motifs" not in inputs:
            sources.insert(0, f"JASPAR 2022 CORE {taxon} {self('jaspar')}")
        return " and ".join(sources)
