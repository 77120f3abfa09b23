"""Settings of reading an expression file, and of `cotf prepare`."""

from dataclasses import dataclass
from typing import Literal

from cotf.errors import InputError
from cotf.settings import Method, Settings, setting

# The nets hold some samples out and cross-validate on the rest.
MIN_SAMPLES = 30

ExpressionScale = Literal["auto", "counts", "linear", "log", "log2", "log10", "log2-ratio"]


@dataclass(frozen=True, kw_only=True)
class ExpressionFile(Settings):
    cell_type_column: str | None = setting(
        None, "Column of the cell types. By default, `cell_type`.", common=True
    )
    layer: str | None = setting(
        None,
        "Matrix of an h5ad: `X`, `raw` or a layer. By default, the one with counts.",
        common=True,
    )
    expression_scale: ExpressionScale = setting(
        "auto",
        "What the values are, if no exact counts can be recovered from them: fractional `counts`, "
        "`linear` levels such as TPM, or logs; `log` is ln(1 + x).",
        common=True,
    )


@dataclass(frozen=True, kw_only=True)
class Selection(ExpressionFile):
    cell_type: list[str] | None = setting(
        None, "Cell type to analyse; give it again for more. By default, all cells.", common=True
    )
    condition_column: str | None = setting(
        None, "Column of the conditions. By default, `condition`.", common=True
    )
    condition: str | None = setting(
        None, "Condition to analyse. By default, all cells.", common=True
    )
    batch_column: str | None = setting(
        None,
        "Column of the cells' batches, such as donors, or `none`. By default, those with a usual "
        "name, such as `donor`, `batch` or `sample`.",
        common=True,
    )
    depth_column: str | None = setting(
        None, "Column of each cell's total count, for a matrix that was cut to some genes."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.cell_types) == 1:  # records and titles show one type as plain text
            object.__setattr__(self, "cell_type", self.cell_types[0])

    @property
    def columns(self) -> list[str]:
        """The columns of labels that are asked for."""
        condition = self.condition_column or (self.condition and "condition")
        named = self.cell_type_column, self.batch_column, self.depth_column, condition
        return list(filter(None, named))

    @property
    def cell_types(self) -> tuple[str, ...]:
        """The chosen types; none for all cells."""
        given = self.cell_type
        return (given,) if isinstance(given, str) else tuple(given or ())


@dataclass(frozen=True, kw_only=True)
class PrepareSettings(Selection, Method):
    metacells: str = setting(
        "auto", "Number of metacells for the nets, `off` if rows are samples already, or `auto`."
    )
    min_metacells: int = setting(
        400, "Fewest metacells that `--metacells auto` forms.", paper=100, low=MIN_SAMPLES
    )
    gene_filter: Literal["detected", "median"] = setting(
        "detected",
        "Keep genes seen in `--min-cells` cells, or those whose median metacell count exceeds 1.",
        paper="median",
    )
    min_cells: int = setting(
        50, "Cells in which a gene must be seen; half of all cells is always enough.", low=1
    )
    specific_only: bool = setting(
        False, "Model only the targets that are specific to the cell type.", paper=True
    )
    max_cells: int = setting(
        50_000, "Most cells that the cooperation test reads: the deepest.", low=MIN_SAMPLES
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        asked = str(self.metacells).lower()
        if asked not in ("auto", "off") and not (asked.isdecimal() and int(asked) >= MIN_SAMPLES):
            raise InputError(
                f"--metacells is {self.metacells!r}. "
                f"Give auto, off or a number of metacells, at least {MIN_SAMPLES}."
            )
        object.__setattr__(self, "metacells", asked)
