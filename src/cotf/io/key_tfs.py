"""The names given to `--key-tfs`."""

from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from typing import Any

import pandas as pd

from cotf import journal
from cotf.errors import InputError, examples
from cotf.io.scanned import gene_spellings


def match_key_tfs(
    names: Sequence[str], genes: pd.DataFrame, motif_tfs: Collection[str] | None = None
) -> list[str]:
    """The names as the expression file spells them. Those that are no kept TF get their reason.

    `genes` is `GENES`. Without `motif_tfs`, the reason cannot be narrowed to one.
    """
    matched = gene_spellings(names, genes)
    if unknown := [name for name in names if name not in matched]:
        near = get_close_matches(unknown[0], genes.gene, n=3)
        hint = f" (perhaps {' or '.join(near)})" if near else ""
        raise InputError(
            f"--key-tfs: the expression file has no gene {examples(unknown)}{hint}. "
            "Give its gene names, separated by commas."
        )
    named = set(matched.values())
    lost = named - set(genes["gene"][genes["tf"]]) if "tf" in genes else set()
    if motif_tfs is None:
        journal.drop("TFs of --key-tfs", "weakly expressed, or without a motif", lost)
    elif lost:
        weak = lost & set(gene_spellings(motif_tfs, genes).values())
        journal.drop("TFs of --key-tfs", "weakly expressed; see --min-cells", weak)
        journal.drop("TFs of --key-tfs", "no motif; see --extra-motifs and --pairs", lost - weak)
    return sorted(named)


def unused_key_tfs(record: dict[str, Any]) -> Iterator[str]:
    """From a `run.json`: the names that got no pair, with the reason."""
    for loss in record["dropped"]:
        if loss["step"] == "network":
            more = loss["count"] - len(loss["examples"])
            names = ", ".join(loss["examples"]) + (f" and {more:,} more" if more else "")
            yield f"{names}: {loss['why']}"
