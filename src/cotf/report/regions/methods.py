"""The methods paragraph of the test across regions, with this run's settings."""

from cotf.report.page import count
from cotf.report.regions.results import Regions
from cotf.report.works import Citations


def methods(regions: Regions, cite: Citations) -> str:
    if regions.drivers.empty:
        return ""
    facts, record, unit = regions.facts, regions.record, regions.unit
    donors = facts["donors"] > 1
    within = f" in condition {facts['condition']}" if facts.get("condition") else ""
    made = " that cotf made of the cells" if facts.get("grouped_by") == "clusters" else ""
    naming = "its best-matching motif"
    if "expression" in record["inputs"]:
        naming = "the TF whose motif and expression fit its effects best"
    told = [
        "Transcription factors (TFs) that drive differences between groups of cells, alone and in "
        f"pairs, were inferred across regions with cotf {record['versions']['cotf']}.",
        f"The response was the log {regions.measure} of {count(facts['regions'], unit)} in "
        f"{count(len(regions.groups), regions.group_noun)}{made}{within}, less each {unit}'s mean.",
        f"{'Their linked peaks' if regions.of_genes else 'The peaks'} were scanned for "
        f"{count(facts['motifs'], 'motif')} from "
        f"{cite.motifs(record['inputs'], facts['motif_taxon'])}.",
        "Motifs that match the same sites formed a family, which was named after "
        f"{naming}. Each of {facts['families']:,} families was tested in each "
        f"{regions.group_noun} by linear regression, given base composition and the active "
        "families, which were chosen by forward selection.",
    ]
    if len(regions.pairs):
        told.append(
            f"Among up to {record['settings']['paired_families']} of the most active families, "
            f"{count(len(regions.pairs), 'pair')} underwent score tests against a model in which "
            "sites act additively through a learnt response curve: for a joint effect of the two "
            "sites, for near against distant sites, and for a fixed spacing of sites or half-sites."
        )
    told.append(
        f"Calls were made at a false discovery rate of {regions.fdr:g} {cite('fdr')}"
        + (", and had to keep their sign in a jackknife over donors or batches." if donors else ".")
    )
    if regions.calls["rna_p"].count():
        told.append("Each called pair's term was then tested in the RNA of the linked genes.")
    return " ".join(told)
