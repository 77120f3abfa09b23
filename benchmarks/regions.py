"""The accuracy of the test across regions: traps, planted pairs, and controls on real data.

python -m benchmarks.regions [traps] [planted] [real] [--seeds 11 12 13]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.markdown import print_table
from benchmarks.region_studies import DATA, MOTIFS, Scenario, analyse, judge, real_dna, simulate

TRAPS = [
    Scenario("no trap"),
    Scenario("a floor", curve="floor"),
    Scenario("a ceiling, with strong effects", curve="ceiling", counting="sum", noise=0.3),
    Scenario("a product of effects", curve="product", profile="dense"),
    Scenario("a floor for each group", curve="own floors", noise=0.4),
    Scenario("values of 0 or 1", curve="0/1"),
    Scenario("preferences that differ from the matrices", drift=0.25, counting="graded", noise=0.4),
    Scenario(
        "hidden causes, and peaks listed only where open",
        n_hidden=16,
        listed=0.4,
        always_open=True,
        curve="floor",
    ),
    Scenario("repeats that respond alike", n_repeats=12),
    Scenario("GC and length", dna="a549", composition=True),
    Scenario("depths from 0.3 to 30 counts", depth=(0.3, 30)),
    Scenario("two groups", n_groups=2, n_drivers=10),
]
PLANTED = [
    replace(scenario, n_pairs=5)
    for scenario in (
        Scenario("joint"),
        Scenario("joint, every TF acts in every group", profile="dense"),
        Scenario("joint, only two TFs a group", n_drivers=12, n_groups=6),
        Scenario("joint, where neither TF acts alone", pairs="elsewhere"),
        Scenario("joint, less than the sum", pairs="less"),
        Scenario("joint, with a floor under most values", curve="floor"),
        Scenario("joint, in counts of uneven depth", depth=(3, 30)),
        Scenario("joint, preferences that differ", drift=0.15),
        Scenario("near against far", pairs="near"),
        Scenario("fixed spacing", pairs="spacing"),
        Scenario("a half-site", pairs="half-site"),
    )
]


def study(scenario, seed):
    sequences, values, truth = simulate(scenario, seed)
    found, calls, false = judge(analyse(sequences, values, threads=1), truth)
    return len(truth), found, len(calls), len(false)


def simulated(scenarios, seeds, jobs):
    for scenario in scenarios:
        counts = np.array(Parallel(jobs)(delayed(study)(scenario, seed) for seed in seeds))
        planted, found, calls, false = counts.sum(axis=0)
        if planted:
            yield {
                "pair": scenario.name,
                "found": f"{found} of {planted}",
                "false": f"{false} of {calls}",
            }
        else:
            yield {
                "trap": scenario.name,
                "false calls in each study": ", ".join(map(str, counts[:, 3])),
            }


def real(seeds):
    table = pd.read_table(DATA / "regions/blood_atac/accessibility.tsv.gz", index_col=0)
    dna, values, groups = np.array(real_dna("blood_atac"), object), table.to_numpy(), [*table]
    odd = table.index.str.contains(r"^chr\d*[13579]:")
    halves = [analyse(list(dna[half]), values[half], groups=groups) for half in (odd, ~odd)]
    kept = [
        keeps_sign(call, other)
        for own, other in (halves, halves[::-1])
        for call in own[own["called"]].itertuples()
    ]
    yield {
        "control": "calls on half of the genome",
        "result": f"{sum(kept)} of {len(kept)} keep their sign in the other",
    }
    for name in ("regions", "columns of the motifs"):
        calls = []
        for rng in map(np.random.default_rng, seeds):
            shuffled = [replace(it, counts=rng.permutation(it.counts, axis=1)) for it in MOTIFS]
            given = (rng.permutation(values), MOTIFS) if name == "regions" else (values, shuffled)
            calls.append(analyse(list(dna), *given, groups=groups)["called"].sum())
        yield {"control": f"shuffled {name}", "result": f"{', '.join(map(str, calls))} calls"}


def keeps_sign(call, other):
    """In the best row of the other half whose families hold the call's two TFs."""
    a, b = (other[f"family_{side}"].str.split(",") for side in "ab")
    same = [
        (call.tf_a in x and call.tf_b in y) or (call.tf_a in y and call.tf_b in x)
        for x, y in zip(a, b, strict=True)
    ]
    return bool((other["effect"][same].head(1) * call.effect > 0).any())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["traps", "planted", "real"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[11, 12, 13])
    parser.add_argument("--jobs", type=int, default=2)
    asked = parser.parse_args()
    for part in asked.parts:
        scenarios = {"traps": TRAPS, "planted": PLANTED}.get(part)
        print_table(
            simulated(scenarios, asked.seeds, asked.jobs) if scenarios else real(asked.seeds)
        )
        print()
