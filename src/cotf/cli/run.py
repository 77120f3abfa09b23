"""`cotf run`."""

from cotf.cli.candidates import Pairs
from cotf.cli.export import EXPORTS
from cotf.cli.link import OptionalLinks
from cotf.cli.options import Outdir
from cotf.cli.prepare import ExpressionPath, LabelsPath
from cotf.cli.region_tests import AnyAtac
from cotf.cli.replicate import OtherLabels
from cotf.cli.scan import ExtraMotifs, Genome, Gtf, Motifs, MotifTfs, Peaks
from cotf.cli.summarise import GeneSets, KnownPairs
from cotf.cli.validate import Chain, ChipSheet, Eqtl, OtherExpression
from cotf.io.lock import locked
from cotf.io.ownership import resumable
from cotf.settings.binding import CandidateSettings, GrammarSettings, ScanSettings
from cotf.settings.cooperation import CallSettings, CountTestSettings
from cotf.settings.exports import ExportSettings
from cotf.settings.expression import PrepareSettings
from cotf.settings.linking import LinkSettings
from cotf.settings.nets import ShapleySettings, TrainingSettings
from cotf.settings.network import NetworkSettings
from cotf.settings.perturbation import PerturbSettings
from cotf.settings.regions import RegionSettings
from cotf.settings.run import ChosenTests
from cotf.settings.triples import TripleSwitch
from cotf.settings.validation import ValidationSettings
from cotf.tables import regions, validation
from cotf.tables.binding import COBINDING, GRAMMAR, SPACINGS
from cotf.tables.cooperation import DECOYS, INTERACTIONS, PAIRS
from cotf.tables.linking import PEAK_LINKS
from cotf.tables.nets import MODELS
from cotf.tables.network import HIERARCHY, KEY_PAIRS, NETWORK
from cotf.tables.perturbation import EXPERIMENTS, PERTURBATIONS
from cotf.tables.triples import TRIPLES

TABLES = (COBINDING, INTERACTIONS, PAIRS, DECOYS, MODELS, NETWORK, KEY_PAIRS, HIERARCHY)
FOLLOW_UPS = (GRAMMAR, SPACINGS, TRIPLES, PERTURBATIONS, EXPERIMENTS)
RESULTS = (
    *(table.file for table in (PEAK_LINKS, *TABLES, *FOLLOW_UPS, *validation.TABLES)),
    *(table.file for table in regions.TABLES),
    *EXPORTS,
    "report.html",
    "figures",
    "run.json",
    "scan",
    "prepared",
    "models",
)


def run(
    expression: ExpressionPath,
    genome: Genome,
    outdir: Outdir,
    chosen: ChosenTests,
    region_settings: RegionSettings,
    pairing: LinkSettings,
    preparing: PrepareSettings,
    choosing: CandidateSettings,
    scanning: ScanSettings,
    training: TrainingSettings,
    scoring: ShapleySettings,
    testing: CountTestSettings,
    calling: CallSettings,
    extending: TripleSwitch,
    spacing: GrammarSettings,
    perturbing: PerturbSettings,
    linking: NetworkSettings,
    validating: ValidationSettings,
    exporting: ExportSettings,
    links: OptionalLinks = None,
    atac: AnyAtac = None,
    motifs: Motifs = None,
    extra_motifs: ExtraMotifs = None,
    motif_tfs: MotifTfs = None,
    gtf: Gtf = None,
    peaks: Peaks = None,
    labels: LabelsPath = None,
    pairs: Pairs = None,
    eqtl: Eqtl = None,
    chain: Chain = None,
    chip: ChipSheet = None,
    gene_sets: GeneSets = None,
    known_pairs: KnownPairs = None,
    other_expression: OtherExpression = None,
    other_labels: OtherLabels = None,
) -> None:
    """Find which TFs cooperate, in which cells and on which genes: across regions and cells."""
    arguments = dict(locals())

    from cotf.cli.chain import run_in
    from cotf.cli.findings import print_findings
    from cotf.cli.inspection import inspect_inputs
    from cotf.cli.progress import announce
    from cotf.cli.scatter import on_gpu
    from cotf.io.spool import spooling

    with spooling(outdir):  # the check and the steps share one read of the counts
        with locked(outdir):  # so that a second run is refused ahead of its own check
            on_gpu(training)  # refuses a GPU that is not there
            # The test across regions comes first, and so is its own check.
            found = inspect_inputs(with_regions=False, **arguments)
        with resumable("run", RESULTS, **arguments) as work:
            announce(work)
            found.write(work)
            run_in(work, **arguments)
    print_findings(outdir)
