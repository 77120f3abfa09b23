"""A run's headline figures as MultiQC custom content. The files of several runs make one table."""

from typing import Any

import pandas as pd

from cotf.io.region_calls import RegionCalls
from cotf.settings.expression import Selection

_WHOLE, _SHARE = {"format": "{:,.0f}"}, {"format": "{:.2f}", "min": 0, "max": 1}
_COLUMNS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "regions": ("Regions", "Peaks of the test across regions", _WHOLE),
    "groups": ("Groups", "Cell types, conditions or clusters that it compared", _WHOLE),
    "drivers": ("Drivers", "Motif families that were called in some group", _WHOLE),
    "region_pairs": ("Region pairs", "Pairs that were called across regions", _WHOLE),
    "cells": ("Cells", "Cells or samples that were analysed", _WHOLE),
    "tfs": ("TFs", "Expressed TFs with a motif", _WHOLE),
    "genes": ("Genes", "Modelled genes", _WHOLE),
    "median_r2": ("Median R²", "Held-out fit of the genes' nets", _SHARE),
    "candidates": ("Candidates", "Candidate pairs, counted once for each gene", _WHOLE),
    "calls": ("Calls", "Candidates that were called", _WHOLE),
    "pairs": ("Pairs", "Pairs that were called on some gene", _WHOLE),
    "decoys": ("Decoys", "Pairs without sites near a gene, tested there", _WHOLE),
    "decoy_calls": ("Decoy calls", "Decoys that the same procedure called", _WHOLE),
}


def cell_figures(
    preparation: dict[str, Any],
    genes: pd.DataFrame,
    models: pd.DataFrame,
    pairs: pd.DataFrame,
    decoys: pd.DataFrame,
) -> tuple[str, dict[str, Any]]:
    """`preparation` is the record of `cotf prepare`, whose file and chosen cells name the row."""
    file, chosen = preparation["inputs"]["expression"]["file"], preparation["settings"]
    types = Selection(cell_type=chosen["cell_type"]).cell_types
    parts = file.partition(".")[0], *types, chosen.get("condition")
    name = " ".join(filter(None, parts))
    return name, {
        "cells": preparation["facts"]["cells"],
        "tfs": genes["tf"].sum(),
        "genes": len(models),
        "median_r2": models["r2"].median(),
        "candidates": pairs["n_genes"].sum(),
        "calls": pairs["n_called"].sum(),
        "pairs": (pairs["n_called"] > 0).sum(),
        "decoys": len(decoys),
        "decoy_calls": decoys["called"].sum(),
    }


def region_figures(regions: RegionCalls) -> dict[str, Any]:
    drivers = regions.drivers
    return {
        "regions": len(regions.peaks),
        "groups": drivers["group"].nunique(),
        "drivers": drivers["family"][drivers["called"]].nunique(),
        "region_pairs": len(regions.called),
    }


def custom_content(name: str, figures: dict[str, Any]) -> dict[str, Any]:
    return {
        "id": "cotf",
        "section_name": "cotf",
        "description": "finds which transcription factors cooperate on which genes.",
        "plot_type": "table",
        "pconfig": {"id": "cotf_table", "title": "cotf: calls"},
        "headers": {
            key: {"title": title, "description": meaning, **style}
            for key, (title, meaning, style) in _COLUMNS.items()
            if key in figures
        },
        "data": {name: {key: value for key, value in figures.items() if pd.notna(value)}},
    }
