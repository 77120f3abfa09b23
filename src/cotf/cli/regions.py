"""`cotf regions`."""

from cotf.cli.export import EXPORTS
from cotf.cli.left_out import NO_GENES
from cotf.cli.options import Outdir
from cotf.cli.prepare import LabelsPath
from cotf.cli.region_tests import AnyAtac, AnyExpression, AnyLinks
from cotf.cli.scan import ExtraMotifs, Genome, Gtf, Motifs, MotifTfs, Peaks
from cotf.cli.summarise import GeneSets, KnownPairs
from cotf.cli.validate import Chain, ChipSheet, Eqtl
from cotf.errors import InputError
from cotf.io.ownership import resumable
from cotf.settings.binding import MotifSettings
from cotf.settings.expression import Selection
from cotf.settings.regions import RegionSettings
from cotf.settings.run import EvidenceSettings
from cotf.tables import regions as region_tables
from cotf.tables import validation
from cotf.tables.network import HIERARCHY, KEY_PAIRS, NETWORK

TABLES = (*region_tables.TABLES, NETWORK, KEY_PAIRS, HIERARCHY, *validation.OF_EITHER_TEST)
RESULTS = (*(table.file for table in TABLES), *EXPORTS, "report.html", "figures", "run.json")


def regions(
    genome: Genome,
    outdir: Outdir,
    region_settings: RegionSettings,
    preparing: Selection,
    scanning: MotifSettings,
    validating: EvidenceSettings,
    atac: AnyAtac = None,
    expression: AnyExpression = None,
    links: AnyLinks = None,
    motifs: Motifs = None,
    extra_motifs: ExtraMotifs = None,
    motif_tfs: MotifTfs = None,
    gtf: Gtf = None,
    peaks: Peaks = None,
    labels: LabelsPath = None,
    eqtl: Eqtl = None,
    chain: Chain = None,
    chip: ChipSheet = None,
    gene_sets: GeneSets = None,
    known_pairs: KnownPairs = None,
) -> None:
    """Find each cell type's driver TFs and cooperating pairs, from their sites in many regions."""
    arguments = dict(locals())

    from cotf.cli.chain import regions_in
    from cotf.cli.findings import print_findings
    from cotf.cli.progress import announce

    if gene_sets and not (links or gtf):
        raise InputError(NO_GENES)
    with resumable("regions", RESULTS, **arguments) as work:
        announce(work)
        regions_in(work, **arguments)
    print_findings(outdir)
