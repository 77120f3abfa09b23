"""A methods paragraph with this run's settings, and the works that it cites."""

from typing import Any

from cotf.report.page import Points, Section, count
from cotf.report.results import Results
from cotf.settings.expression import Selection
from cotf.settings.linking import NEAREST_REACH, TESTED_REACH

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
_INDICES = {"sii": "Shapley interaction index", "taylor": "Shapley-Taylor interaction index"}


class _Methods:
    """Each method gives some sentences. Works are numbered as they are cited."""

    def __init__(self, results: Results) -> None:
        self.results, self.cited = results, list[str]()
        self.settings: dict[str, Any] = results.record["settings"]

    def cite(self, work: str) -> str:
        if work not in self.cited:
            self.cited.append(work)
        return f"[{self.cited.index(work) + 1}]"

    def opening(self) -> str:
        relation = "following" if self.results.by_paper else "which builds on"
        return (
            "Cooperating transcription factors (TFs) were inferred with cotf "
            f"{self.results.record['versions']['cotf']}, "
            f"{relation} coTF-reg {self.cite('cotf-reg')}."
        )

    def links(self) -> str:
        facts, distance = self.results.record["facts"], self.settings.get("link_distance")
        if "link" not in facts:
            return ""
        if "paired_cells" not in facts["link"]:
            reach = NEAREST_REACH if distance is None else distance
            return f"Each peak was linked to the gene that starts nearest, within {reach:,} bp."
        reach = TESTED_REACH if distance is None else distance
        return (
            f"Peaks were linked to genes within {reach:,} bp by the correlation of accessibility "
            f"with expression, against matched background peaks (p < {self.settings['link_p']:g})."
        )

    def binding(self) -> str:
        inputs, scan = self.results.record["inputs"], self.results.scan
        sources = [inputs[name]["file"] for name in ("motifs", "extra_motifs") if name in inputs]
        if "motifs" not in inputs:
            taxon = self.settings.get("motif_taxon", "vertebrates")
            sources.insert(0, f"JASPAR 2022 CORE {taxon} {self.cite('jaspar')}")
        return (
            f"The {count(len(scan.peaks), 'peak')} linked to genes were scanned for "
            f"{count(scan.motifs.motif.nunique(), 'motif')} from {' and '.join(sources)}, by the "
            f"scores and thresholds of MOODS {self.cite('moods')} at "
            f"p < {self.settings['motif_p']:g}."
        )

    def expression(self) -> str:
        facts, settings = self.results.record["facts"]["prepare"], self.settings
        types = " or ".join(Selection(cell_type=settings["cell_type"]).cell_types)
        rows = count(facts["cells"], "cell" if facts["pooled"] else "sample")
        rows += f" of type {types}" if types else ""
        rows += f" in condition {settings['condition']}" if settings.get("condition") else ""
        return (
            f"Expression came from {rows}, in which "
            f"{count(len(self.results.tfs), 'TF')} and "
            f"{count(len(self.results.models), 'target gene')} passed the filters."
        )

    def candidates(self) -> str:
        rule = "non-overlapping sites, or a dimer motif, in one of its peaks"
        if self.results.by_paper:
            rule = (
                "sites in one of its peaks that passed a hypergeometric test of co-binding at a "
                f"false discovery rate of {self.results.fdr:g} {self.cite('fdr')}"
            )
        named = ", and pairs named in advance" if "pairs" in self.results.record["inputs"] else ""
        return (
            f"A gene's candidates were the TF pairs with {rule}{named} "
            f"({self.results.digest.n_rows:,} in all)."
        )

    def nets(self) -> str:
        if not {"train", "shapley"} <= self.results.record["facts"].keys():
            return ""  # `cotf report` was not given their records
        settings, facts = self.settings, self.results.record["facts"]["prepare"]
        samples = count(facts["samples"], "metacell" if facts["pooled"] else "sample")
        index = settings["shapley_index"]
        return (
            f"For each gene, {settings['folds']} neural networks (hidden layers of "
            f"{settings['hidden_layers'].replace(',', ', ')} units) were trained on {samples} to "
            f"predict it from the TFs, with {settings['holdout']:.0%} held out, on which pairs "
            f"were scored by the {_INDICES[index]} {self.cite(index)} (seed {settings['seed']})."
        )

    def calls(self) -> str:
        if self.results.by_paper:
            return (
                f"Scores from percentile {self.settings['top_percentile']:g} up were kept if their "
                f"coefficient of variation across the networks was at most "
                f"{self.settings['most_cv']:g}. This ranking has no error rate."
            )
        facts, given = self.results.record["facts"]["prepare"], self.settings["batch_column"]
        columns = facts.get("batch_columns", [given] if given else [])
        batch = f"batch ({' and '.join(columns)}), " if columns else ""
        most = min(facts["cells"], self.settings.get("max_cells", facts["cells"]))
        cells = f" in the {most:,} deepest cells" if most < facts["cells"] else ""
        return (
            f"Cooperation was tested in a negative-binomial model of each gene's counts{cells}, "
            f"with terms for sequencing depth, {batch}cell state and the "
            "single TFs, against the whole range from additive to multiplicative effects. Evidence "
            "was shared across a pair's genes, and pairs were called at a false discovery rate of "
            f"{self.results.fdr:g} {self.cite('fdr')} with weighted p-values "
            f"{self.cite('weights')}."
        )


def methods(results: Results) -> Section:
    told = _Methods(results)
    parts = [told.opening, told.links, told.binding, told.expression, told.candidates]
    parts += [told.nets, told.calls]
    paragraph = " ".join(filter(None, (part() for part in parts)))
    references = Points([_WORKS[work] for work in told.cited], numbered=True)
    return Section("Methods", [paragraph, references])
