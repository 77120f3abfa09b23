"""Every result table is declared once, in this package: its file, its rows and its columns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Column:
    name: str
    kind: type[str] | type[int] | type[float] | type[bool]
    meaning: str


@dataclass(frozen=True)
class Table:
    """A tab-separated file. Rows are sorted by `order`, where ``-name`` means descending."""

    file: str
    row: str
    columns: tuple[Column, ...]
    order: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def empty(self) -> "DataFrame":
        """The typed columns, without rows."""
        from pandas import DataFrame, Series  # not before `--help` has answered

        kinds = {it.name: object if it.kind is str else it.kind for it in self.columns}
        return DataFrame({name: Series(dtype=kind) for name, kind in kinds.items()})


GENE = Column("gene", str, "The target gene.")
TF = Column("tf", str, "The transcription factor.")
PAIR = (
    Column("tf_a", str, "The pair's TF that sorts first."),
    Column("tf_b", str, "The other TF."),
)
