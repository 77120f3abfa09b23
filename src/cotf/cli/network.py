"""`cotf network`: the network of calls, each key TF's top pair, and the TF hierarchy."""

from cotf.cli.options import AnyCalls, AnyPrepared, Outdir, Regions
from cotf.io.folder import step
from cotf.settings.network import NetworkSettings
from cotf.tables.cooperation import PAIRS
from cotf.tables.network import HIERARCHY, KEY_PAIRS, NETWORK


def network(
    outdir: Outdir,
    settings: NetworkSettings,
    calls: AnyCalls = None,
    prepared: AnyPrepared = None,
    regions: Regions = None,
) -> None:
    """Link the called pairs to their targets, and place the TFs in a hierarchy."""
    from cotf.cli.sources import Sources
    from cotf.io.results import read_result, write_table
    from cotf.network.hierarchy import place_tfs
    from cotf.network.pairs import top_pairs

    found = Sources.of(regions, calls, prepared=prepared)
    with step("network", outdir, settings) as folder:
        edges = found.edges
        key_tfs = found.key_tfs(settings.key_names) if settings.key_names else None
        pairs = read_result(PAIRS, found.cells.calls) if found.cells else PAIRS.empty()
        region_pairs = found.regions.pairs if found.regions else None
        write_table(NETWORK, edges, folder)
        write_table(KEY_PAIRS, top_pairs(pairs, edges, key_tfs, region_pairs), folder)
        write_table(HIERARCHY, place_tfs(edges, found.genes), folder)
