"""Null input for each validation that keeps its confounders, and the p-values it gets.

Each function returns cotf's p-values and those of the usual test, which ignores the confounders.
`effect` plants what the test is meant to find.
"""

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import hypergeom

from cotf.data import PAIR, ROW, Samples
from cotf.io.eqtls import Eqtls
from cotf.io.genome_line import GenomeLine
from cotf.io.scanned import Scan
from cotf.settings.nets import TrainingSettings
from cotf.settings.validation import GateSettings
from cotf.statistics import enrichment, generator
from cotf.validation.ablation import retrain
from cotf.validation.chip import co_enrichment
from cotf.validation.eqtl import (
    compare_each_pair,
    compare_peaks,
    map_hits,
    match_peaks,
    name_egenes,
)
from cotf.validation.examined import Examined
from cotf.validation.gates import GATES, fit_gates
from cotf.validation.links import TfLinks
from cotf.validation.matching import compare_pairs
from cotf.validation.peaks import LinkedPeaks
from cotf.validation.summaries import compare_tfs
from cotf.validation.target_sets import enrich_targets

P = tuple[np.ndarray, np.ndarray]
TWO_TF_GATES = [name for name in GATES if name not in ("FALSE", "TRUE", "A", "B", "NOT A", "NOT B")]


def fisher(group: np.ndarray, outcome: np.ndarray) -> float:
    return hypergeom.sf(np.sum(group & outcome) - 1, len(group), outcome.sum(), group.sum())


def names(prefix: str, count: int) -> np.ndarray:
    return np.array([f"{prefix}{number:04}" for number in range(count)], dtype=object)


def all_pairs(tfs: np.ndarray) -> pd.DataFrame:
    a, b = np.triu_indices(len(tfs), 1)
    return pd.DataFrame({"tf_a": tfs[a], "tf_b": tfs[b], "n_genes": 1})


def gate_study(
    kind: str, n_samples: int, n_genes: int, seed: int = 0, n_tfs: int = 60
) -> tuple[Samples, list[str], pd.DataFrame]:
    """Counts of TFs that follow cell state, and of genes that follow what `kind` says.

    `cell type`: a gene and its two TFs mark one of six types. `state`: all three follow one
    gradient. `one TF`: the gene follows one TF, and its partner is a look-alike. `gate`: the gene
    is a gate of two TFs, named in the triplets' `planted`.
    """
    random = generator(seed, "gate study", kind)
    if kind == "cell type":
        state = 2.5 * np.eye(6)[random.integers(6, size=n_samples)]
    else:
        state = random.normal(size=(n_samples, 6))
    axis = np.arange(n_tfs) // 2 % 6
    own = random.normal(size=(n_samples, n_tfs))
    if kind == "one TF":
        own[:, 1::2] = 0.7 * own[:, ::2] + 0.7 * own[:, 1::2]
    share = 0.3 if kind == "gate" else 0.6
    levels = np.sqrt(share) * state[:, axis] + np.sqrt(1 - share) * own
    a = 2 * random.integers(n_tfs // 2, size=n_genes)
    b = (a + 3) % n_tfs if kind == "gate" else a + 1
    planted = random.choice(TWO_TF_GATES, n_genes)
    if kind == "gate":
        high = levels > 0
        state_number = 2 * high[:, a] + high[:, b]
        signal = 2 * (np.array([GATES.index(name) for name in planted]) >> (3 - state_number) & 1)
    elif kind == "one TF":
        signal = 3 * expit(2 * (levels[:, a] - random.uniform(-1, 1, n_genes)))
    else:
        signal = state[:, axis[a]]
    logs = 0.7 * np.hstack([signal + random.normal(0, 0.5, signal.shape), levels])
    values = np.log1p(random.poisson(20 * np.exp(logs - logs.mean(axis=0)))).astype(np.float32)
    genes, tfs = names("GENE", n_genes), names("TF", n_tfs)
    triplets = pd.DataFrame({"gene": genes, "tf_a": tfs[a], "tf_b": tfs[b], "planted": planted})
    return Samples(values, list(names("sample", n_samples)), [*genes, *tfs]), list(tfs), triplets


def gates(kind: str, n_samples: int, n_genes: int) -> P:
    study = gate_study(kind, n_samples, n_genes)
    ours, loregic = (fit_gates(*study, GateSettings(method=name)) for name in ("cotf", "paper"))
    return ours["p"].to_numpy(), loregic["p"].where(
        loregic["gate"].isin(TWO_TF_GATES), 1
    ).to_numpy()


def random_peaks(
    random: np.random.Generator, n_genes: int = 150, n_tfs: int = 24
) -> tuple[LinkedPeaks, pd.DataFrame, np.ndarray]:
    """Four peaks a gene, the genes, and each peak's openness. Long, open peaks hold more sites."""
    n_peaks, genes, tfs = 4 * n_genes, names("GENE", n_genes), names("TF", n_tfs)
    size, gc, hidden = random.normal(size=(3, n_peaks))
    openness = 0.6 * size + 0.5 * gc + 0.6 * hidden
    length = np.exp(6.3 + 0.5 * size).astype(int) + 30
    start = 200_000 * (1 + np.arange(n_peaks) // 4) + 8000 * (np.arange(n_peaks) % 4)
    peaks = pd.DataFrame({"peak": names("peak", n_peaks), "chrom": "chr1", "start": start})
    peaks = peaks.assign(end=start + length, length=length, gc=expit(gc / 3), cpg=0.0, region="")
    rate = length / 2000 * np.exp(0.3 * gc + 0.2 * hidden)
    peak, tf = np.nonzero(random.poisson(rate[:, None], (n_peaks, n_tfs)))
    first = start[peak] + random.integers(length[peak] - 10)
    sites = {
        "peak": peaks["peak"].to_numpy()[peak],
        "motif": tfs[tf],
        "start": first,
        "end": first + 10,
    }
    links = pd.DataFrame({"peak": peaks["peak"], "gene": genes.repeat(4)})
    motifs = pd.DataFrame({"motif": tfs, "tf": tfs, "family": ""})
    table = pd.DataFrame({"gene": [*genes, *tfs], "gene_id": "", "specific": False})
    table = table.assign(tf=table.index >= n_genes, target=table.index < n_genes)
    table["mean_count"] = random.lognormal(size=len(table))
    scan = Scan(peaks, links, motifs, pd.DataFrame(sites))
    return LinkedPeaks(scan, table), table, openness


def chip(n_factors: int, repeats: int, effect: float = 0) -> P:
    """Every factor binds open peaks, whatever their sites."""
    found = []
    for seed in range(repeats):
        random = generator(seed, "chip")
        peaks, _, openness = random_peaks(random)
        chance = expit(1.5 * openness[:, None] - 0.5 + effect * (peaks.bound[:, :n_factors] - 0.3))
        bound = pd.DataFrame(random.random(chance.shape) < chance, columns=peaks.tfs[:n_factors])
        pairs = pd.DataFrame(np.reshape(bound.columns, (-1, 2)), columns=ROW[1:]).assign(n_genes=1)
        for number, p in enumerate(co_enrichment(pairs, peaks, bound)["p"]):
            both = (
                grid[:, 2 * number : 2 * number + 2].all(axis=1)
                for grid in (peaks.bound, bound.to_numpy())
            )
            found.append((p, fisher(*both)))
    return tuple(np.transpose(found))


def eqtl(repeats: int, effect: float = 0, by_pair: bool = False) -> P:
    """Variants come in blocks, and well-expressed genes have more of them and more calls."""
    found = []
    for seed in range(repeats):
        random = generator(seed, "eqtl")
        peaks, genes, _ = random_peaks(random)
        line, targets = GenomeLine(peaks.table), genes[genes["target"]]
        power = expit(2 * np.log(targets["mean_count"].to_numpy()))
        called = peaks.links[np.repeat(random.random(len(power)) < power, 4)]
        called = called.assign(n=peaks.bound[called["number"]].sum(axis=1)).query("n > 1")
        called = called.sample(60, weights=called["n"] ** 2, random_state=random, replace=True)
        pairs = [
            np.sort(random.choice(peaks.tfs[peaks.bound[at]], 2, False)) for at in called["number"]
        ]
        rows = (
            pd.DataFrame(pairs, called.index, ROW[1:]).assign(gene=called["gene"]).drop_duplicates()
        )
        gene = np.repeat(
            targets.index, random.poisson(40 * power * random.exponential(size=len(power)))
        )
        centre = line.starts[::4] + random.uniform(-10_000, 35_000, len(power))
        place = random.normal(centre[gene], 12_000).astype(int)
        variants = pd.DataFrame({"gene": targets["gene"].to_numpy()[gene], "place": place})
        causal = called[random.random(len(called)) < effect]
        variants = pd.concat(
            [variants, causal[["gene"]].assign(place=line.starts[causal["number"]])]
        )
        hits = variants[line.covered(variants["place"].to_numpy())]
        eqtls = Eqtls(hits.assign(variant=hits["place"]), variants, {})
        egenes, group = name_egenes(eqtls, peaks, genes, {}), peaks.marked(peaks.holding(rows))
        mapped = map_hits(eqtls, egenes, peaks, rows)
        outcomes, has = match_peaks(eqtls, egenes, mapped, peaks), peaks.marked(mapped)
        if by_pair:
            held = peaks.holding(rows)
            usual = (fisher(peaks.marked(own), has) for _, own in held.groupby(PAIR))
            found += zip(compare_each_pair(outcomes, peaks, held)["p"], usual, strict=True)
        else:
            tests = compare_peaks(outcomes, peaks, {"called": group})
            found.append((tests["p"].iloc[-1], fisher(group, has)))
    return tuple(np.transpose(found))


def known_pairs(repeats: int, effect: float = 0) -> P:
    """Much-studied TFs have more known partners, and are well expressed, so have more calls."""
    pairs, found = all_pairs(names("TF", 60)), []
    for seed in range(repeats):
        random = generator(seed, "known")
        fame = np.add.outer(*[random.normal(size=60)] * 2)[np.triu_indices(60, 1)]
        called = random.random(len(pairs)) < expit(fame - 3.5)
        known = random.random(len(pairs)) < expit(fame - 3 + effect * called)
        test = compare_pairs(pairs, Examined(pairs[called], "called"), "known", known)
        found.append((test["p"][0], fisher(called, known)))
    return tuple(np.transpose(found))


def key_tfs(measure: str, repeats: int, effect: float = 0) -> P:
    """Key TFs are well expressed, as are TFs that score high; each TF lifts all of its pairs."""
    tfs, found = names("TF", 120), []
    pairs = all_pairs(tfs)
    for seed in range(repeats):
        random = generator(seed, "key")
        level = random.normal(size=len(tfs))
        key = np.argsort(np.argsort(level + random.normal(size=len(tfs)))) >= len(tfs) - 10
        strength = level + random.normal(size=len(tfs)) + effect * key
        table = pd.DataFrame({"category": np.where(key, "key", "other")}, tfs)
        table = table.assign(correlation=strength, mean_count=np.exp(level))
        score = np.add.outer(strength, strength)[np.triu_indices(len(tfs), 1)]
        tests = compare_tfs(table, pairs.assign(shapley=random.normal(score)), seed)
        found.append(tests.set_index("measure").loc[measure, ["p", "p_paper"]].to_numpy(float))
    return tuple(np.transpose(found))


def gene_sets(repeats: int, effect: float = 0) -> P:
    """Well-expressed genes fill the set, and have more calls."""
    genes, found = names("GENE", 400), []
    for seed in range(repeats):
        random = generator(seed, "sets")
        level = random.normal(size=len(genes))
        member = random.random(len(genes)) < expit(1.5 * level - 2)
        called = genes[random.random(len(genes)) < expit(1.5 * level - 1.5 + effect * member)]
        table = pd.DataFrame({"gene": genes, "target": True, "mean_count": np.exp(level)})
        rows, sets = (
            pd.DataFrame({"gene": called, "tf_a": "A", "tf_b": called}),
            {"set": {*genes[member]}},
        )
        plain = enrichment({"all": called}, sets, {*genes})
        found.append((enrich_targets(rows, sets, table)["p"][0], plain[0][-2]))
    return tuple(np.transpose(found))


def ablation(n_genes: int, seed: int = 0) -> pd.DataFrame:
    """Genes follow only cell state. Well-expressed TFs show it best, and are the candidates."""
    random = generator(seed, "ablation")
    genes, tfs = names("GENE", n_genes), names("TF", 120)
    state = random.normal(size=(300, 3))
    mean = np.append(np.full(n_genes, 30), random.lognormal(0, 1.5, len(tfs)))
    counts = random.poisson(mean * np.exp(0.5 * state[:, random.integers(3, size=len(mean))]))
    table = pd.DataFrame({"gene": [*genes, *tfs], "mean_count": mean})
    table = table.assign(tf=table.index >= n_genes, target=table.index < n_genes)
    favour = np.minimum(mean[n_genes:], 5)
    pairs = [random.choice(tfs, (3, 2), False, favour / favour.sum()) for _ in genes]
    rows = pd.DataFrame(np.vstack(pairs), columns=ROW[1:]).assign(gene=genes.repeat(3))
    samples = Samples(
        np.log1p(counts, dtype=np.float32), list(names("sample", 300)), list(table["gene"])
    )
    (links := TfLinks(table)).add(rows.assign(called=False))
    return retrain(samples, links, table, TrainingSettings(folds=2, max_epochs=10, threads=1))
