"""The methods paragraph of the test across cells, with this run's settings."""

from typing import Any

from cotf.report.page import count
from cotf.report.results import Results
from cotf.report.works import Citations
from cotf.settings.expression import Selection
from cotf.settings.linking import NEAREST_REACH, TESTED_REACH

_INDICES = {"sii": "Shapley interaction index", "taylor": "Shapley-Taylor interaction index"}


class _Methods:
    """Each method gives some sentences."""

    def __init__(self, results: Results, cite: Citations) -> None:
        self.results, self.cite = results, cite
        self.settings: dict[str, Any] = results.record["settings"]

    def opening(self) -> str:
        relation = "following" if self.results.by_paper else "which builds on"
        return (
            "Transcription factors (TFs) that cooperate across cells were inferred with cotf "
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
        fdr = self.settings.get("link_fdr", 1)
        limit = f"false discovery rate {fdr:g}" if fdr < 1 else f"p < {self.settings['link_p']:g}"
        return (
            f"Peaks were linked to genes within {reach:,} bp by the correlation of accessibility "
            f"with expression, against matched background peaks ({limit})."
        )

    def binding(self) -> str:
        inputs, scan = self.results.record["inputs"], self.results.scan
        source = self.cite.motifs(inputs, self.settings.get("motif_taxon", "vertebrates"))
        return (
            f"The {count(len(scan.peaks), 'peak')} linked to genes were scanned for "
            f"{count(scan.motifs.motif.nunique(), 'motif')} from {source}, by the "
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


def methods(results: Results, cite: Citations) -> str:
    told = _Methods(results, cite)
    parts = [told.opening, told.links, told.binding, told.expression, told.candidates]
    return " ".join(filter(None, (part() for part in [*parts, told.nets, told.calls])))
