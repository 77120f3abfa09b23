"""`cotf simulate`: a full set of inputs, with planted truth."""

from cotf.cli.options import Outdir
from cotf.settings.simulation import SimulationSettings


def simulate(outdir: Outdir, settings: SimulationSettings) -> None:
    """Write inputs for `cotf run` in which known pairs cooperate, and list those in truth.tsv."""
    from cotf.io.folder import step
    from cotf.io.ownership import owned
    from cotf.simulation.expression import simulate_expression
    from cotf.simulation.files import WRITTEN, write_simulation

    with (
        owned(outdir, "simulate", WRITTEN) as results,
        step("simulate", results, settings) as folder,
    ):
        simulation = simulate_expression(settings)
        write_simulation(simulation, settings.seed, folder, settings.unlinked_peaks)
