"""What `cotf region-tests` would leave, with awkward names, without running it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.finished import TFS, filled
from cotf import journal
from cotf.io.folder import step
from cotf.io.results import write_table
from cotf.settings.regions import RegionSettings
from cotf.tables import regions as tables

GROUPS = ("<b>A cell", "T, naive", "$1$")
GENES = ("MARCH1", "__proto__", "<!--", "NKX2-2")
RELATIVE, UNPAIRED = "COUSIN", "IDLE"  # of the first TF's family; a TF in no pair


@dataclass(frozen=True)
class RegionRun:
    """TF n drives group n, and pair n acts in group n, both counted round. Pair 1 does less."""

    n_calls: int = 0
    n_drivers: int = 3
    groups: tuple[str, ...] = GROUPS
    facts: tuple[tuple[str, object], ...] = ()
    testable: str = "pairs"  # or only "drivers", or "nothing"

    def write(self, folder):
        made = {table: table.empty() for table in tables.TABLES if table is not tables.CLUSTERS}
        facts = {"regions_are": "peaks", "grouped_by": "cell types", "donors": 1, "regions": 1234}
        facts |= {"motifs": 7, "families": 6, "motif_taxon": "vertebrates"}
        if self.testable != "nothing":
            made[tables.DRIVERS] = self.drivers()
            made[tables.REGION_TFS] = pd.DataFrame(
                {"tf": [*TFS, RELATIVE, UNPAIRED], "named_as": [*TFS, TFS[0], UNPAIRED]}
            ).assign(gene_id=lambda rows: "ENSG0" + rows.index.astype(str), rna=50.0)
        if self.testable == "pairs":
            made[tables.REGION_PAIRS] = pairs = self.pairs()
            calls = pairs.loc[pairs.called, ["tf_a", "tf_b", "group"]]
            peaks = pd.DataFrame({"gene": [*GENES, "", "UNMOVED"], "score": [5, 4, 3, 2, 1, -1.0]})
            peaks["peak"] = [f"chr1:{at}00-{at}99" for at in range(1, 7)]
            made[tables.TARGETS] = calls.merge(peaks, how="cross")
            means = {"neither": 0.0, "only_a": 0.2, "only_b": 0.3, "both": 0.9, "expected": 0.5}
            groups = pd.DataFrame({"group": self.groups, **means, "both_error": 0.01})
            made[tables.PAIR_RESPONSES] = calls.drop(columns="group").merge(groups, how="cross")
        else:
            facts["not_tested"] = "There are too few. Give more."
        with step("region_tests", folder, RegionSettings()) as written:
            journal.note(**facts | dict(self.facts))
            journal.drop("groups", "too few cells", ["rare"])
            for table, rows in made.items():
                write_table(table, filled(table, rows), written)
        return folder

    def drivers(self):
        rows = []
        for number, tf in enumerate([*TFS, UNPAIRED]):
            for place, group in enumerate(self.groups):
                own = place == number % len(self.groups)
                effect = (1 if own else -0.3) / (number + 1)
                rows.append((tf, _family(tf), group, effect, own and number < self.n_drivers))
        rows = pd.DataFrame(rows, columns=["tf", "family", "group", "effect", "called"])
        rows = rows.sort_values(["called", "effect"], ascending=False)
        return rows.assign(q=np.where(rows.called, 0.001, 1), rank=range(1, len(rows) + 1))

    def pairs(self):
        rows = pd.DataFrame(
            [(a, b) for a in TFS for b in TFS if a < b], columns=["tf_a", "tf_b"]
        ).eval("rank = index + 1")
        called = rows.index < self.n_calls
        return rows.assign(
            family_a=rows.tf_a.map(_family),
            family_b=rows.tf_b.map(_family),
            group=np.resize(np.array(self.groups, object), len(rows)),
            n_regions=6,
            effect=np.where(rows.index == 1, -0.4, 0.4),
            called=called,
            kind=np.where(called, np.where(rows.index == 1, "antagonism", "synergy"), "none"),
            p=np.where(called, 1e-4, 0.05) * rows["rank"],
            q=np.where(called, 0.002, 0.9),
            evidence=np.where(called, np.where(rows.index == 0, "spacing", "near"), ""),
            spacing=np.where(called & (rows.index == 0), "CTG N8 WGATAA", ""),
            rna_q=np.where(called, np.where(rows.index == 0, 0.01, 0.5), np.nan),
        )


def _family(tf):
    return f"{tf},{RELATIVE}" if tf == TFS[0] else tf
