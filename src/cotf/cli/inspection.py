"""Read the inputs of `cotf run` as its steps will, and put their journals into words."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import pandas as pd

from cotf import journal
from cotf.cli.left_out import NO_GENES, NOT_ASKED, require_a_test
from cotf.errors import InputError, UnknownScale, examples
from cotf.expression.preparation import choose_genes
from cotf.io.annotation import read_gene_names, read_transcripts
from cotf.io.chains import read_chains
from cotf.io.chip import lifted_only, read_chip
from cotf.io.eqtls import read_eqtls
from cotf.io.expression import Expression, read_expression, read_gene_table
from cotf.io.folder import step
from cotf.io.gene_sets import read_gene_sets
from cotf.io.genome import is_quick_to_read, read_sequences
from cotf.io.key_tfs import match_key_tfs
from cotf.io.known_pairs import read_known_pairs
from cotf.io.labels import Labels
from cotf.io.layers import open_matrices
from cotf.io.links import read_links
from cotf.io.motifs import read_motifs
from cotf.io.multiome import (
    LEAST_CELLS,
    counted_cells,
    find_peaks,
    pair_cells,
    read_starts,
    require_background,
)
from cotf.io.other import other_settings, read_other
from cotf.io.pairs import read_paired_tfs, read_pairs
from cotf.io.perturbation import match_perturbed
from cotf.io.scanned import gene_ids, gene_spellings
from cotf.io.testable import require_testable
from cotf.linking.distance import link_by_distance, pairs_to_test
from cotf.settings import Settings, flag
from cotf.settings.expression import MIN_SAMPLES, ExpressionFile, Selection
from cotf.validation.liftover import lift_peaks

_WIDTH = 100
_BY_DISTANCE = "Or link by distance with `cotf link --peaks`, and give its table as --links."
_SWITCHES_OF_CELLS = ("triples", "ablation", "umap", "rank_experiments", "pair_activity")
_VALUES = {
    "counts": "counts",
    "normalised": "normalised values, from which the counts are recovered",
    "fractional": "fractional counts, which are rounded",
    "sparse": "levels whose counts can only be estimated",
    "dense": "levels with few zeros, which are scaled to stand for counts",
    "ratios": "log-ratios, which are undone and scaled to stand for counts",
}


class Inspected(NamedTuple):
    said: list[str]  # a paragraph for each input
    cell_test_left_out: str | None  # why the test across cells cannot run, and the cure
    region_test_left_out: str | None  # the same across regions, if those were inspected

    def write(self, outdir: Path) -> None:
        with step("check", outdir, Settings()):
            journal.note(**self._asdict())


def inspect_inputs(with_regions: bool, **arguments: Any) -> Inspected:
    """Print a paragraph for each input. `arguments` are those of `run`."""
    inspection = _Inspection(SimpleNamespace(**arguments))
    tfs = inspection.motifs()
    links, expression = inspection.links_and_expression(tfs)
    links = inspection.genome(links)
    genes = inspection.genes(expression, tfs, set(links["gene"]) - {""})
    inspection.evidence(links.drop_duplicates("peak").reset_index(drop=True), genes)
    no_regions = NOT_ASKED if inspection.given.chosen.tests == "cells" else None
    if with_regions and not no_regions:
        no_regions = inspection.regions(tfs)
    require_a_test(no_regions, inspection.left_out)
    return Inspected(inspection.said, inspection.left_out, no_regions)


class _Inspection:
    def __init__(self, given: SimpleNamespace) -> None:
        self.given = given
        self.said: list[str] = []
        self.left_out = NOT_ASKED if given.chosen.tests == "regions" else None

    def motifs(self) -> set[str]:
        given, taxon = self.given, self.given.scanning.motif_taxon
        with self._about("Motifs", given.motifs or f"JASPAR 2022 CORE {taxon}") as (say, _):
            motifs, binders = read_motifs(given.motifs, given.extra_motifs, given.motif_tfs, taxon)
            say(f"{len(motifs):,} motifs of {binders['tf'].nunique():,} TFs.")
        return set(binders["tf"])

    def links_and_expression(self, tfs: set[str]) -> tuple[pd.DataFrame, Expression | None]:
        """Given links help to read the expression, and the expression helps to make links."""
        given = self.given
        if not given.links:
            expression = self._expression(tfs)
            return self._links_to_make(expression), expression
        with self._about("Links", given.links) as (say, _):
            links = read_links(given.links, given.peaks, given.scanning.min_link_score, given.gtf)
            say(f"{len(links):,} links {_between(links)}.")
        return links, self._expression(tfs | set(links["gene"]))

    def genome(self, links: pd.DataFrame) -> pd.DataFrame:
        given, peaks = self.given, links.drop_duplicates("peak")
        if given.gtf:
            with self._about("Annotation", given.gtf) as (say, _):
                transcripts = read_transcripts(given.gtf, peaks["chrom"].unique())
                say(f"{len(transcripts):,} transcripts on the peaks' chromosomes.")
        with self._about("Genome", given.genome) as (say, _):
            if not is_quick_to_read(given.genome):
                say("large and without an index, so not checked. `samtools faidx` makes one.")
                return links
            placed = read_sequences(given.genome, peaks)["peak"]
            say(f"has the DNA of {len(placed):,} of the {len(peaks):,} peaks.")
        return links[links["peak"].isin(placed)]

    def genes(
        self, expression: Expression | None, tfs: set[str], targets: set[str]
    ) -> pd.DataFrame:
        given = self.given
        if not expression or self.left_out:
            return self._genes_untested(tfs, targets)
        with self._about("Names") as (say, facts):
            every_tf = tfs | read_paired_tfs(given.pairs)
            genes = choose_genes(expression, every_tf, targets, given.preparing)
            for key, what in (("tfs", "TFs"), ("targets", "linked genes")):
                respelled = facts.get(f"{key}_respelled")
                how = f" ({respelled})" if respelled else ""
                say(f"{facts[f'{key}_matched']} {what} are in the expression file{how}.")
            say(f"{genes['tf'].sum():,} TFs and {genes['target'].sum():,} targets are kept,")
            say(f"in {facts['samples']:,} samples for the nets.")
            match_key_tfs(given.linking.key_names, genes, every_tf)
            match_perturbed(given.perturbing, genes)
        if given.pairs:
            with self._about("Pairs", given.pairs) as (say, _):
                say(f"{len(read_pairs(given.pairs, genes, tfs)):,} to test at every gene.")
        return genes

    def evidence(self, peaks: pd.DataFrame, genes: pd.DataFrame) -> None:
        given, settings = self.given, self.given.validating
        if given.eqtl:
            with self._about("eQTLs", given.eqtl) as (say, facts):
                read_eqtls(given.eqtl, peaks, settings.eqtl_fdr, given.genome)
                say(f"{facts['significant_rows']:,} of {facts['rows']:,} rows are significant.")
        if given.chain:
            with self._about("Chain", given.chain) as (say, _):
                lifted = lift_peaks(peaks, read_chains(given.chain, peaks), settings.min_match)
                say(f"lifts {(lifted['status'] == 'lifted').sum():,} of {len(peaks):,} peaks.")
        if given.chip:
            with self._about("ChIP-seq", given.chip) as (say, _):
                chip = read_chip(
                    given.chip, lifted_only(peaks, lifted) if given.chain else peaks, genes
                )
                say(f"peaks of {len(chip.peaks):,} factors.")
        if given.gene_sets:
            if not (given.links or given.gtf):
                raise InputError(NO_GENES)
            with self._about("Gene sets", given.gene_sets) as (say, _):
                sets = read_gene_sets(given.gene_sets, genes["gene"].tolist(), gene_ids(genes))
                say(f"{len(sets):,} sets.")
        if given.known_pairs:
            with self._about("Known pairs", given.known_pairs) as (say, _):
                say(f"{len(read_known_pairs(given.known_pairs, genes)):,} pairs.")
        if (path := given.other_expression) and not self.left_out:
            with self._about("Other expression", path) as (say, facts):
                preparing = other_settings(given.preparing, settings)
                other, spelling = read_other(path, given.other_labels, genes, preparing)
                say(_read_from(other, facts))
                say(f"It has {len(spelling):,} of the kept TFs and targets.")

    def regions(self, tfs: set[str]) -> str | None:
        """Why the test across regions cannot run, if so."""
        from cotf.regions.inputs import RegionFiles
        from cotf.regions.study import NotTestable, Study

        with self._about("Regions") as (say, _):
            with journal.keeping() as reading:  # run.json will list what this test drops
                given = self.given
                files = RegionFiles(
                    **{it.name: getattr(given, it.name) for it in fields(RegionFiles)}
                )
                settings = given.preparing, given.region_settings, given.scanning.min_link_score
                peaks, genes, measured = files.read(tfs, *settings)
            if measured.atac and measured.atac_file:
                say(f"{measured.atac_file.name} has {len(measured.atac.features):,} peaks.")
            else:
                say("there is no ATAC, so they are the genes with their linked peaks.")
            try:
                with journal.keeping() as study:
                    Study.of(peaks, genes, measured.atac, measured.rna)
            except NotTestable as reason:
                say(f"The test across regions will be left out. {reason}")
                return str(reason)
            facts = study.facts
            groups, by = facts["groups"], reading.facts.get("grouped_by", "groups")
            say(f"{facts['regions']:,} {facts['regions_are']} will be tested")
            say(f"across {len(groups):,} {by} ({examples(groups, 20)}).")
            if facts["donors"] > 1:
                say(f"A result must hold across the {facts['donors']:,} batches.")
        return None

    def _expression(self, known: set[str]) -> Expression | None:
        """None if not even the levels are known."""
        given, found = self.given, None
        if self.left_out:
            return None
        with self._about("Expression", given.expression) as (say, facts):
            try:
                found = read_expression(*self._reading(known))
                say(_read_from(found, facts))
                self._require_samples(len(found.cells))
                require_testable(found, given.preparing)
            except InputError as error:
                say(self._leave_out(error if found else self._reason(error, known)))
        return found

    def _reason(self, error: InputError, known: set[str]) -> InputError:
        """Why the test across cells cannot have a file that it failed to read. Or else, refuse.

        A few samples may lack what is asked of cells: their names are their types.
        """
        given, choice = self.given, self.given.preparing
        with open_matrices(given.expression, known, ()) as matrices:
            own = Labels(matrices.annotations, given.expression)
        n_rows, column = len(own.table), choice.cell_type_column or "cell_type"
        asks_types = choice.cell_types or choice.cell_type_column
        if asks_types and given.atac and not given.labels and column not in own:
            # The ATAC may have the types. If not, the test across regions refuses the option.
            cure = "Add it, or give the cells' types by --labels."
            error = InputError(f"has no column {column!r} of cell types. {cure}", given.expression)
        elif not isinstance(error, UnknownScale) and not 0 < n_rows < MIN_SAMPLES:
            raise error
        try:
            self._require_samples(n_rows)
        except InputError as too_few:
            return error if self.given.chosen.tests == "cells" else too_few
        return error

    def _require_samples(self, number: int) -> None:
        if number < MIN_SAMPLES:
            raise InputError(
                f"only {number} cells or samples are chosen, and at least {MIN_SAMPLES} are "
                "needed. Give more, or a broader cell type.",
                self.given.expression,
            )

    def _reading(self, known: set[str]) -> tuple[Any, ...]:
        given = self.given
        symbols = read_gene_names(given.gtf) if given.gtf else None
        return given.expression, given.preparing, known, given.labels, symbols

    def _genes_untested(self, tfs: set[str], targets: set[str]) -> pd.DataFrame:
        """Without the test across cells, genes are matched by name and none is filtered."""
        given = self.given
        with journal.keeping():
            path, choice, *rest = self._reading(tfs | targets)
            genes = read_gene_table(path, Selection(layer=choice.layer, batch_column="none"), *rest)
        with self._about("Names") as (say, _):
            for role, what, names in ("tf", "TFs", tfs), ("target", "linked genes", targets):
                matched = gene_spellings(names, genes)
                genes[role] = genes["gene"].isin(matched.values())
                say(f"{len(matched):,} of {len(names):,} {what} are in the expression file.")
            match_key_tfs(given.linking.key_names, genes, tfs)
            needing = {"--pairs": given.pairs, "--other-expression": given.other_expression}
            needing |= {"--knock-out": given.perturbing.knock_out}
            needing |= {"--over-express": given.perturbing.over_express}
            switches = given.extending, given.validating, given.perturbing, given.exporting
            on = {name: value for it in switches for name, value in asdict(it).items()}
            needing |= {flag(name): on[name] for name in _SWITCHES_OF_CELLS}
            unused = (option for option, value in needing.items() if value)
            journal.drop("options", "they need the test across cells", unused)
        return genes

    def _leave_out(self, error: InputError) -> str:
        """Go on without the test across cells, if there is another. Returns a sentence on that."""
        if self.given.chosen.tests == "cells":
            raise error
        self.left_out = str(error)
        for path in filter(None, (self.given.expression, self.given.atac)):
            self.left_out = self.left_out.replace(str(path), path.name)  # as run.json names files
        return f"The test across cells will be left out. {self.left_out}"

    def _links_to_make(self, expression: Expression | None) -> pd.DataFrame:
        given, reach = self.given, self.given.pairing.link_distance
        with self._about("Links") as (say, _):
            peaks, counted = find_peaks(given.expression, given.atac, given.peaks)
            say("none were given.")
            if counted and expression and not self.left_out:
                try:
                    paired = self._paired_cells(expression, counted, peaks)
                except InputError as error:
                    cure = "" if not given.gtf else f" {_BY_DISTANCE}"
                    say(self._leave_out(InputError(f"{error}{cure}")))
            if counted and self.left_out and not given.gtf:
                say("Without --gtf, the regions have no genes.")
                return peaks.assign(gene="")
            starts = read_starts(given.gtf, peaks, expression)
            tested = counted and not self.left_out
            links = (pairs_to_test if tested else link_by_distance)(peaks, starts, reach)
            how = "pairs will be tested for correlation" if tested else "links go by distance"
            say(f"{len(links):,} {how}, {_between(links)}.")
            if tested:
                say(f"{paired:,} of the chosen cells have ATAC counts.")
                say("The numbers below are for all pairs, so the run will have fewer.")
        return links

    def _paired_cells(self, expression: Expression, counted: Path, peaks: pd.DataFrame) -> int:
        """Refuses ATAC that cannot be correlated with the RNA."""
        if not self.given.gtf:
            raise InputError(
                "Without --links, give --gtf: peaks are linked to the genes near them."
            )
        paired = pair_cells(expression.cells, counted_cells(counted), counted)[0]
        with journal.keeping():
            atac = read_expression(counted, ExpressionFile(), peaks=True)  # the links reuse it
        seen = pd.Index(atac.genes)[atac.detected >= LEAST_CELLS]
        require_background(peaks["peak"].isin(seen).sum(), counted)
        return len(paired)

    @contextmanager
    def _about(self, topic: str, source: Path | str = "") -> Iterator[tuple[Any, dict[str, Any]]]:
        """Gives a function that takes a sentence, and the facts that the readers note."""
        sentences: list[str] = []
        with journal.keeping() as kept:
            yield sentences.append, kept.facts
        name = source.name if isinstance(source, Path) else source
        lines = [" ".join([f"{topic} ({name}):" if name else f"{topic}:", *sentences])]
        lines += [
            "  Left out: {count:,} {what} ({why}): {examples}".format(**it) for it in kept.dropped
        ]
        self.said += lines
        for line in lines:
            print(textwrap.fill(line, _WIDTH, subsequent_indent="    ", break_on_hyphens=False))


def _between(links: pd.DataFrame) -> str:
    return f"between {links['peak'].nunique():,} peaks and {links['gene'].nunique():,} genes"


def _read_from(expression: Expression, facts: dict[str, Any]) -> str:
    source = f"Its matrix `{facts['layer']}` holds"
    if "genes_in" in facts:
        source = f"Genes are in {facts['genes_in']}. It holds"
    logged = (
        "" if facts["transform"] == "linear" else f", after undoing {facts['transform']}(1 + x)"
    )
    sentences = [
        f"{facts['cells']:,} of {facts['cells_in_file']:,} cells are chosen,",
        f"with {len(expression.genes):,} genes. {source} {_VALUES[facts['values']]}{logged}.",
    ]
    optional = {
        "modality": "The modality is `{}`.",
        "depth_column": "Depth comes from the column `{}`.",
        "genes_named_by_gtf": "The annotation pairs id and symbol for {:,} genes.",
        "repeated_genes_summed": "Genes named more than once are summed: {}.",
    }
    sentences += [text.format(facts[key]) for key, text in optional.items() if facts.get(key)]
    if passed := facts.get("layers_passed_over"):
        sentences.append(f"Passed over: {', '.join(passed)}; --layer chooses another.")
    if batches := expression.batch.max():
        columns = " and ".join(f"`{column}`" for column in facts["batch_columns"])
        sentences.append(f"There are {batches + 1:,} batches, by {columns}.")
    return " ".join(sentences)
