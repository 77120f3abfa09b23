"""The report of `cotf safeguard`."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from cotf.errors import examples
from cotf.report.page import BLUE, GREY, Block, Lead, Listing, Numbers, Plot, Section, count
from cotf.safeguard.groups import home_groups, safeguard_links
from cotf.safeguard.network import FEWEST_CELL_TYPES, Network
from cotf.tables import Table
from cotf.tables import safeguard as declared

TITLE = "Safeguard TFs"
_MOST_DRAWN = 40

Results = Mapping[Table, pd.DataFrame]

# The table of each follow-up, its title and caption, and the column that puts its best rows first.
_FOLLOW_UPS = (
    (
        declared.PANEL_ENRICHMENT,
        "The panel",
        "The panel's members among the safeguards and their partners. Trust p_matched: it allows "
        "for the safeguards' degrees, and so for how well studied they are.",
        "p_matched",
    ),
    (
        declared.MARKER_CORRELATIONS,
        "Other lineages' markers",
        "The most negative mean correlations between a safeguard and a lineage's markers. Any "
        "two lineages' markers are anticorrelated, so this alone shows no repression.",
        "correlation",
    ),
    (
        declared.LINEAGE_FOLD_CHANGES,
        "Lineages",
        "The safeguards whose links lie most in one lineage.",
        "p",
    ),
    (declared.SPECIES_OVERLAP, "The other species", "Safeguards of both species.", "p"),
)


def cautions(network: Network) -> list[str]:
    """What a reader must know before trusting the frequencies."""
    found = []
    if network.is_thin and len(network.cell_types):
        found.append(
            f"Too few cell types ({len(network.cell_types)}) for frequencies to mean much: the "
            "subsamples repeat. Read the ranking as a description of these cell types, or give "
            "finer or more types."
        )
    if network.uncovered:
        found.append(
            f"No TF covers {count(len(network.uncovered), 'cell type')}, which the covers leave "
            f"out: {examples(network.uncovered)}."
        )
    return found


def why_none(network: Network) -> str:
    if not len(network.cell_types):
        return (
            f"No TF is a safeguard: fewer than {FEWEST_CELL_TYPES} cell types have a TF that is "
            "raised in them beyond chance, so there is nothing to cover."
        )
    return (
        f"No TF is a safeguard: among these {len(network.cell_types):,} cell types, none recurs "
        "beyond chance. Even a random network has a smallest cover, so the frequencies in "
        f"{declared.SAFEGUARD.file} name no candidate."
    )


def sections(network: Network, results: Results, warnings: Sequence[str]) -> list[Section]:
    if not results[declared.SAFEGUARD]["safeguard"].any():
        return [Section("Findings", [Lead(why_none(network)), *warnings])]
    found = [_findings(network, results, warnings), _covers(results), _groups(network, results)]
    if declared.CONSENSUS in results:
        found.append(_consensus(results[declared.CONSENSUS]))
    for table, title, caption, key in _FOLLOW_UPS:
        if table in results:
            rows = results[table].sort_values(key, kind="stable")[table.names]
            found.append(Section(title, [Listing(_spaced(rows), f"{caption} ({table.file})")]))
    return found


def _findings(network: Network, results: Results, warnings: Sequence[str]) -> Section:
    ranking, covers = results[declared.SAFEGUARD], results[declared.COVERS]
    safeguards = ranking[ranking["safeguard"]]
    first = safeguards.iloc[0]
    blocks: list[Block] = [
        *map(Lead, warnings),
        Lead(
            f"{first['tf']} is chosen most often: it is in {first['frequency']:.0%} of the "
            f"smallest sets of TFs that cover {count(len(covers), 'subsample')} of the cell types."
        ),
        Numbers(
            {
                "cell types": len(network.cell_types),
                "TFs with a link": int((network.degrees > 0).sum()),
                "TFs in some cover": int((ranking["frequency"] > 0).sum()),
                "TFs in the median cover": covers["size"].median(),
            }
        ),
        "A safeguard TF is specific to many cell types, and is needed to cover them all with few "
        "TFs. It is a candidate for keeping a lineage's identity; expression alone cannot show "
        "that it represses. TFs that can stand in for each other share their frequency.",
        Plot.on_axes(
            partial(draw_frequencies, safeguards=safeguards[:_MOST_DRAWN], subsamples=len(covers)),
            "How often each TF is in a cover, with two standard errors of the subsampling.",
            (7.5, 2.8),
        ),
        Listing(safeguards[["rank", "tf", "frequency", "degree"]], "The safeguard TFs", 100, True),
    ]
    return Section("Findings", blocks)


def _covers(results: Results) -> Section:
    covers = results[declared.COVERS]
    sizes = covers.groupby("size")["proven"].agg(subsamples="size", proven="sum").reset_index()
    proven = int(covers["proven"].sum())
    text = f"Proven to be minimum: {proven:,} of {count(len(covers), 'cover')}."
    if proven < len(covers):
        text += " For the rest the search found none smaller; --prove-all proves them too."
    return Section("Covers", [text, Listing(sizes, "Covers by their number of TFs (covers.tsv).")])


def _groups(network: Network, results: Results) -> Section:
    groups = results[declared.CELL_TYPE_GROUPS].sort_values(["group", "safeguards", "cell_type"])
    summary = groups.groupby("group").agg(
        cell_types=("cell_type", "size"),
        signature=("signature", "first"),
        examples=("cell_type", partial(examples, most=3)),
    )
    linked = safeguard_links(network, results[declared.SAFEGUARD]).iloc[:, :_MOST_DRAWN]
    linked = linked.loc[groups["cell_type"]].set_axis(groups["group"])
    tfs = home_groups(linked, groups["group"].to_numpy()).sort_values(kind="stable").index
    plot = Plot(
        partial(_draw_links, linked[tfs]),
        "Links between the safeguard TFs and the cell types, by group.",
        (7.5, 0.8 + 0.13 * len(tfs)),
    )
    listing = Listing(_spaced(summary.reset_index()), "The groups (cell_type_groups.tsv).")
    return Section("Groups of cell types", [plot, listing])


def _consensus(consensus: pd.DataFrame) -> Section:
    stable = consensus[consensus["stable"]].sort_values("frequency", ascending=False, kind="stable")
    text = (
        f"The set nearest to all the covers holds {count(len(stable), 'TF')}. It picks one among "
        "TFs that can stand in for each other, so another seed may give another set."
    )
    caption = "Their frequencies when ties favour the set (consensus.tsv)."
    return Section("The stable set", [text, Listing(stable[["tf", "frequency"]], caption, 100)])


def _spaced(table: pd.DataFrame) -> pd.DataFrame:
    """Lists of names with commas, at which a line can break."""
    lists = table.columns.intersection(["signature", "tfs"])
    return table.assign(**{name: table[name].str.replace("|", ", ") for name in lists})


def draw_frequencies(axes: Axes, safeguards: pd.DataFrame, subsamples: int) -> Axes:
    """A bar for each row of `safeguard.tsv`, with two standard errors of the subsampling."""
    frequency = safeguards["frequency"]
    places, error = np.arange(len(frequency)), 2 * np.sqrt(frequency * (1 - frequency) / subsamples)
    axes.bar(places, frequency, yerr=error, color=BLUE, error_kw={"ecolor": GREY, "lw": 1})
    axes.set_xticks(places, safeguards["tf"], rotation=90)
    axes.set(ylabel="frequency", ylim=(0, 1.02), xlim=(-0.7, max(len(places), 10) - 0.3))
    return axes


def _draw_links(linked: pd.DataFrame, figure: Figure) -> None:
    """`linked` has a row for each cell type, indexed by its group, and a column for each TF."""
    axes, colours = figure.subplots(), ListedColormap(["white", BLUE])
    axes.imshow(linked.T, cmap=colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    sizes = linked.groupby(level=0).size()
    axes.vlines(sizes.cumsum() - 0.5, -0.5, linked.shape[1] - 0.5, color=GREY, lw=0.6)
    axes.set_xticks(sizes.cumsum() - sizes / 2 - 0.5, sizes.index)
    axes.set_yticks(range(linked.shape[1]), linked.columns, size=8)
    axes.set(xlabel="cell types, by group", xlim=(-0.5, len(linked) - 0.5))
