import anndata
import numpy as np
import pandas as pd
import pytest

from cotf.errors import InputError
from cotf.io.groups import read_groups
from cotf.io.h5ad import write_h5ad
from cotf.settings.comparison import GroupSettings
from cotf.settings.expression import Selection

CELLS = [  # cell_type, condition, donor, lane, and their number
    ("B", "ill", "d1", "x", 40),
    ("b", "ill", "d2", "x", 10),
    ("B", "well", "d3", "y", 20),
    ("B", "well", "d4", "z", 20),
    ("T, naive", "ill", "d1", "x", 30),
    ("T, naive", "well", "d3", "y", 35),
    ('T/"naive"', "ill", "d1", "x", 31),
    ("../..", "ill", "d1", "x", 32),
    ("rare", "ill", "d1", "x", 29),
    ("", "ill", "d1", "x", 50),
    ("B", "ill", "", "x", 5),
]


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    obs = pd.DataFrame(CELLS, columns=["cell_type", "condition", "donor", "lane", "n"])
    obs = obs.loc[obs.index.repeat(obs.pop("n"))].reset_index(drop=True).rename(index="c{}".format)
    obs["library"] = obs["lane"] + obs["donor"]
    path = tmp_path_factory.mktemp("groups") / "cells.h5ad"
    write_h5ad(anndata.AnnData(np.ones((len(obs), 2)), obs=obs.astype("category")), path)

    def read(groups=None, donor_column="donor", **choice):
        settings = GroupSettings(groups=groups, donor_column=donor_column)
        return read_groups(path, Selection(**choice), settings)

    return read


def sizes(rows):
    return list(rows.groupby("group", sort=False)["n_cells"].sum().items())


def test_cell_types_with_enough_cells_get_safe_folders(listed):
    rows = listed()
    assert sizes(rows) == [("../..", 32), ("B", 90), ("T, naive", 65), ('T/"naive"', 31)]
    assert rows["folder"].unique().tolist() == ["group", "B", "T_naive", "T_naive_2"]


def test_named_groups_keep_their_order_in_any_letter_case(listed):
    rows = listed('"t, NAIVE", b ,"T/""naive""",')
    assert [group for group, _ in sizes(rows)] == ["T, naive", "B", 'T/"naive"']


def test_conditions_within_a_type_and_types_within_a_condition(listed):
    assert sizes(listed(cell_type="b")) == [("ill", 50), ("well", 40)]
    assert sizes(listed(cell_type=["b", "T, naive"])) == [("ill", 80), ("well", 75)]
    assert sizes(listed(condition="Well")) == [("B", 40), ("T, naive", 35)]


def test_batches_may_lie_within_donors_or_stand_for_them(listed):
    nested = listed(condition="well", batch_column="library")
    assert dict(zip(nested["batch"], nested["donor"], strict=True)) == {"yd3": "d3", "zd4": "d4"}
    assert set(listed(donor_column=None, batch_column="lane")["donor"]) == {"x", "y", "z"}
    assert set(listed(donor_column=None)["donor"]) == {"d1", "d2", "d3", "d4"}
    assert set(listed(donor_column=None, batch_column="none")["donor"]) == {"all"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"condition_column": "condition", "donor_column": None}, "Give --donor-column"),
        ({"cell_type": "T, naive"}, "'ill' has one donor, 'd1'"),
        ({"cell_type": "B", "condition": "ill"}, "nothing to compare"),
        ({"cell_type": "NK"}, "has no cell type 'NK'"),
        ({"groups": "B,T, naive"}, "double quotes"),
        ({"groups": "B,rare"}, "only 29 cells of 'rare'"),
        ({"groups": "B,b"}, "here are 1"),
        ({"groups": ","}, "here are 0"),
        ({"batch_column": "lane"}, "batch 'x' are not all of one known donor"),
        ({"donor_column": "patient"}, "no column 'patient' for --donor-column"),
    ],
)
def test_a_refusal_names_the_cause(listed, options, cause):
    with pytest.raises(InputError, match=cause):
        listed(**options)
