from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cotf.errors import InputError
from cotf.io.assembly import check_assembly
from cotf.io.chains import read_chains
from cotf.io.links import read_links
from cotf.validation.liftover import lift_peaks

REAL = [
    "pbmc/links_unsorted10k.csv.gz",
    "pbmc/links_sorted10k.csv.gz",
    *(f"regions/{name}/links.tsv.gz" for name in ("a549", "blood_atac", "promoters")),
]


@pytest.fixture
def read(tmp_path):
    """100 genes on both strands, each with five distal peaks, and half with a promoter peak."""
    rng = np.random.default_rng(0)
    genes = pd.DataFrame({"origin": 10**7 + 300_000 * np.arange(100), "strand": list("+-") * 50})
    line = '1\t.\tgene\t{}\t{}\t.\t{}\t.\tgene_id "ID{n}"; gene_name "G{n}";\n'
    with (gtf := tmp_path / "genes.gtf").open("w") as stream:
        for n, origin, strand in genes.itertuples():
            span = (origin + 1, origin + 9000) if strand == "+" else (origin - 9000, origin)
            stream.write(line.format(*span, strand, n=n))

    def read(shift=0, promoters=True, name="G"):
        distal = rng.choice([-1, 1], (100, 5)) * rng.integers(2000, 100_000, (100, 5))
        rows = [(n, at) for n in range(100) for at in distal[n]]
        rows += [(n, -rng.integers(100, 400)) for n in range(50 * promoters)]
        starts = [(n, genes["origin"][n] + at + shift) for n, at in rows]
        text = "".join(f"chr1:{start}-{start + 500},{name}{n}\n" for n, start in starts)
        (path := tmp_path / "links.csv").write_text("peak,gene\n" + text)
        return read_links(path, gtf=gtf)

    return read


def test_links_on_their_assembly_pass_with_or_without_promoter_peaks(read):
    assert (len(read()), len(read(promoters=False)), len(read(name="Other"))) == (550, 500, 550)


@pytest.mark.parametrize("name", ["G", "ID"])
@pytest.mark.parametrize("shift", [5000, -19_000, 600_000])
def test_promoter_peaks_at_one_wrong_distance_are_another_assembly(read, shift, name):
    with pytest.raises(InputError, match=r"another assembly than genes.gtf: on chr1, \d genes"):
        read(shift, name=name)


def test_distal_peaks_megabases_from_their_genes_are_another_assembly(read):
    with pytest.raises(InputError, match="100 of 100 genes have no linked peak within"):
        read(1_400_000, promoters=False)


@pytest.mark.parametrize("name", REAL)
def test_real_links_pass_even_shuffled_and_are_refused_on_hg19(real_data, name):
    gtf = real_data / "pbmc/genes.ensembl107.gtf.gz"
    links = read_links(real_data / name, gtf=gtf).query("chrom in ['chr20', 'chrX']")
    shuffled = links["gene"].sample(frac=1, random_state=0).to_numpy()
    check_assembly(links.assign(gene=shuffled), Path(name), gtf)
    peaks = links.drop_duplicates("peak", ignore_index=True)
    chains = read_chains(real_data / "pbmc/hg38ToHg19.chr20_chrX.over.chain.gz", peaks)
    lifted = lift_peaks(peaks, chains, 0.95).query("status == 'lifted'")
    on_hg19 = links[["peak", "gene"]].merge(lifted).astype({"start": int, "end": int})
    with pytest.raises(InputError, match="another assembly"):
        check_assembly(on_hg19, Path(name), gtf)
