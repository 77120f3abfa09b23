"""Find the matrix of called cells in a folder that Cell Ranger wrote."""

from pathlib import Path

from cotf.errors import InputError, examples

# Best first. Downloads have the sample's name in front.
_PLACES = (
    "*filtered_feature_bc_matrix.h5",
    "*filtered_feature_bc_matrix",
    "*filtered_gene_bc_matrices*.h5",
    "*filtered_gene_bc_matrices/*",
    "*filtered_peak_bc_matrix.h5",
    "*filtered_peak_bc_matrix",
    "outs",
    "count",  # of aggr, and of a sample of multi
    "per_sample_outs/*",
)


def matrix_file(path: Path) -> Path:
    """The path itself, unless it is a whole run, most of which is never read."""
    if not path.is_dir() or any(path.glob("*.mtx*")):
        return path
    for place in _PLACES:
        found = sorted(path.glob(place))
        if len(found) > 1:
            names = examples(file.relative_to(path) for file in found)
            raise InputError(f"holds several matrices: {names}. Give one of them.", path)
        if found:
            return matrix_file(found[0])
    return path
