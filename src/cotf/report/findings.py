"""What the test across cells found, in plain words."""

from cotf.data import PAIR
from cotf.errors import examples
from cotf.report.page import Block, Lead, Numbers, Points, count, shown
from cotf.report.power import POWER, detectable_effect, times_more_cells
from cotf.report.results import Results
from cotf.report.trust import decoy_verdict

_BEST_PAIRS = 5
_SUGGESTIVE_P = 0.05  # past it, the effect that a number of cells rests on may as well be 0
_KINDS = {
    "synergy": "together the two do more than each accounts for",
    "redundancy": "either one does much of what both do",
    "antagonism": "the two pull opposite ways, and one changes what the other does",
}


def findings(results: Results) -> list[Block]:
    numbers = {
        "genes modelled": len(results.models),
        "candidate pairs": len(results.pairs),
        "pair × gene candidates": results.digest.n_rows,
        "calls": len(results.calls),
    }
    lead, *rest = _account(results)
    return [lead, Numbers(numbers), *rest]


def _account(results: Results) -> list[Block]:
    if not results.digest.n_rows:
        return [
            Lead("Nothing could be tested across cells: no modelled gene has a candidate pair."),
            "What was dropped on the way is listed below. More links would give more candidates, "
            "and --pairs names pairs to test at every gene.",
        ]
    if results.by_paper:
        return _top_scores(results)
    return _calls(results) if len(results.calls) else _no_call(results)


def _calls(results: Results) -> list[Block]:
    kinds = results.calls.kind.value_counts()
    told = [f"{kinds[kind]:,} {kind} ({what})" for kind, what in _KINDS.items() if kind in kinds]
    return [
        Lead(
            f"Across cells, cooperation is called for {_extent(results)}, at a false discovery "
            f"rate of {results.fdr * 100:g}%. The best supported pair is {_best_pair(results)}."
        ),
        _best_pairs(results),
        f"A call is one pair on one gene. By kind: {'; '.join(told)}.",
        "A pair cooperates when its joint effect on the gene's rate is neither the sum nor the "
        "product of the two TFs' own effects. That is an association in observational data: it "
        "says which experiment to do, and does not replace it.",
        decoy_verdict(results),
    ]


def _top_scores(results: Results) -> list[Block]:
    lead = "No pair has a top Shapley score that is stable across the nets."
    if len(results.calls):
        lead = (
            f"The stable top Shapley scores belong to {_extent(results)}. "
            f"The highest scoring pair is {_best_pair(results)}."
        )
    return [
        Lead(lead),
        _best_pairs(results),
        "This run follows the published method, which ranks pairs and gives no error rate: some "
        "pairs come first even where none cooperates. Without --method paper, each call has a "
        "sign and a false discovery rate.",
    ]


def _no_call(results: Results) -> list[Block]:
    cooperating = results.verdicts[results.verdicts.cells_q < results.fdr]
    reading = "Either none cooperates, or these data are too thin to show it."
    if len(cooperating):
        names = examples(cooperating.tf_a + " with " + cooperating.tf_b, 3)
        reading = f"Across their genes, though, these cooperate: {names}."
    lead = Lead(
        "Across cells, no pair is called on any gene at a false discovery rate of "
        f"{results.fdr * 100:g}%. {reading}"
    )
    n_tested = len(results.digest.p)
    if not n_tested:
        return [lead, "No candidate could be tested. What was dropped is listed below."]
    needed = detectable_effect(results.digest.effect_error.median(), n_tested, results.fdr)
    return [
        lead,
        f"What this run could have found: among {count(n_tested, 'test')}, a typical pair on "
        f"a single gene is called {POWER:.0%} of the time if its effect lies {shown(needed)} "
        "beyond independence, in log rate. A pair with many targets needs less.",
        *_likeliest_targets(results, n_tested),
    ]


def _likeliest_targets(results: Results, n_tested: int) -> list[Block]:
    """Only of pairs that pass across their genes: the best of many null tests looks close too."""
    passed = results.pairs[results.pairs.q < results.fdr]
    rows = passed[PAIR].head(_BEST_PAIRS).merge(results.digest.runners_up)
    best = rows[rows.p < _SUGGESTIVE_P].sort_values("p").drop_duplicates(PAIR)
    if best.empty:
        return [
            "No candidate stands out from chance on its gene, so none is listed, and these data "
            "cannot say whether a larger study would find any."
        ]
    more = times_more_cells(best.p, n_tested, results.fdr)
    return [
        "These are the likeliest targets of the pairs that cooperate across their genes. None of "
        "them is a call. Take each number of cells as the least, since the best of many effects "
        "is overestimated.",
        Points(
            [
                f"{row.tf_a} with {row.tf_b} on {row.gene}: effect {shown(row.effect)}, "
                f"p = {shown(row.p)}; it would take {times:.1f} times the cells."
                for row, times in zip(best.itertuples(), more, strict=True)
            ]
        ),
    ]


def _extent(results: Results) -> str:
    n_pairs = len(results.calls.drop_duplicates(["tf_a", "tf_b"]))
    return f"{count(n_pairs, 'TF pair')} on {count(results.calls.gene.nunique(), 'gene')}"


def _best_pair(results: Results) -> str:
    return " with ".join(results.calls.iloc[0][PAIR])


def _best_pairs(results: Results) -> Points:
    best = results.calls[PAIR].drop_duplicates().head(_BEST_PAIRS).merge(results.calls)
    told = []
    for (a, b), calls in best.groupby(PAIR, sort=False):
        kinds = calls.groupby("kind", sort=False).gene
        how = (
            f"{'a top score' if results.by_paper else kind} on {examples(genes, 4)}"
            for kind, genes in kinds
        )
        told.append(f"{a} with {b}: {'; '.join(how)}.")
    return Points(told)
