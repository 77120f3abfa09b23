"""Evidence that agrees with a scan of simulated DNA, as the files that the validations read."""

import numpy as np
import pandas as pd
import pyBigWig

SHIFT = 300_000  # from the simulated assembly to that of the ChIP-seq files


def write_evidence(scanned, genome, folder):
    """Return the files by the option of `cotf run` that takes each."""
    peaks, links, sites, motifs = (
        pd.read_table(scanned / f"{name}.tsv") for name in ("peaks", "links", "sites", "motifs")
    )
    bound = sites[["peak", "motif"]].merge(motifs).merge(peaks)
    tfs = sorted(set(motifs.tf))
    return _write(links.merge(peaks), bound, zip(tfs[1:], tfs, strict=False), genome, folder)


def write_region_evidence(results, genome, folder):
    """The same for the first pair that was called across regions, and none for the others."""
    pairs, targets, regions = (
        pd.read_table(results / f"{name}.tsv")
        for name in ("region_pairs", "targets", "tested_regions")
    )
    pair, called = pairs.loc[0, ["tf_a", "tf_b"]], pairs.query("called")
    own = regions[regions.peak.isin(targets.peak[targets[pair.index].eq(pair).all(axis=1)])]
    bound = [own.assign(tf=tf) for tf in pair] + [
        regions.sample(frac=0.3, random_state=seed).assign(tf=tf)
        for seed, tf in enumerate(sorted({*called.tf_a, *called.tf_b}))
    ]
    return _write(own.dropna(subset="gene").copy(), pd.concat(bound), [tuple(pair)], genome, folder)


def _write(variants, bound, known, genome, folder):
    (folder / "chip").mkdir(parents=True)
    bases = "".join(genome.read_text().splitlines()[1:]).upper()

    # An eQTL of the linked gene on each peak's first base.
    alleles = [
        "_".join((bases[start], "T" if bases[start] == "A" else "A")) for start in variants.start
    ]
    variants["variant_id"] = "chr1_" + (variants.start + 1).astype(str) + "_" + alleles + "_b38"
    variants[["variant_id", "gene"]].to_csv(folder / "eqtl.tsv", sep="\t", index=False)

    size, end = len(bases), len(bases) + SHIFT
    header = f"chain 1 chr1 {size} + 0 {size} 1 {end + 5000} + {SHIFT} {end} 1"
    (folder / "shift.chain").write_text(f"{header}\n{size}\n")

    # Each TF binds wherever it has a site, and has reads there.
    bound = bound.drop_duplicates(["tf", "peak"])
    sheet = ["factor\tfile\tbigwig"]
    for tf, own in bound.sort_values("start").groupby("tf"):
        starts, ends = own.start + SHIFT, own.end + SHIFT
        bed = pd.DataFrame({"chrom": "chr1", "start": starts, "end": ends})
        bed.to_csv(folder / "chip" / f"{tf}.bed", sep="\t", header=False, index=False)
        with pyBigWig.open(str(folder / "chip" / f"{tf}.bw"), "w") as signal:
            signal.addHeader([("chr1", end + 5000)])
            signal.addEntries(
                list(bed.chrom), list(starts), list(ends), np.full(len(bed), 8.0).tolist()
            )
        sheet.append(f"{tf}\t{tf}.bed\t{tf}.bw")
    (folder / "chip" / "sheet.tsv").write_text("\n".join(sheet) + "\n")

    genes = sorted(set(variants.gene))
    (folder / "sets.gmt").write_text(
        "\t".join(["first half", "", *genes[: len(genes) // 2]]) + "\n"
    )
    pd.DataFrame(known, columns=["tf1", "tf2"]).to_csv(folder / "known.csv", index=False)
    names = {"eqtl": "eqtl.tsv", "chain": "shift.chain", "chip": "chip/sheet.tsv"}
    names |= {"gene_sets": "sets.gmt", "known_pairs": "known.csv"}
    return {option: folder / name for option, name in names.items()}
