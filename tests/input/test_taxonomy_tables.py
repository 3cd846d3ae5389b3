import io

import pandas as pd
import polars as pl
import pytest
from input.samples import as_csv, as_xlsx, read

import gspx

LEVELS = ["type", "category", "department"]
PRODUCTS = [
    ["ECONOMY", "BACON", "MEAT"],
    ["ECONOMY", "SOAP", "HOME"],
    ["SOAP", "SOAP", "HOME"],
    ["FUEL", "FUEL", "FUEL"],
    ["STAMP", None, "HOME"],
    [None, "HAM", "MEAT"],
]
PARENTS = {
    "ECONOMY": {"BACON", "category:SOAP"},
    "SOAP": {"category:SOAP"},
    "FUEL": {"category:FUEL"},
    "STAMP": {"HOME"},
    "BACON": {"MEAT"},
    "HAM": {"MEAT"},
    "category:SOAP": {"HOME"},
    "category:FUEL": {"department:FUEL"},
}


def test_levels_with_shared_names_and_several_parents():
    for source in (
        pl.DataFrame(PRODUCTS, LEVELS, orient="row"),
        pd.DataFrame(PRODUCTS, columns=LEVELS),
        io.BytesIO(as_csv([LEVELS, *PRODUCTS], delimiter=";").encode()),
        io.BytesIO(as_xlsx(products=[LEVELS, *PRODUCTS])),
    ):
        assert dict(gspx.Taxonomy.from_levels(source, LEVELS)) == PARENTS


def test_a_child_parent_table_by_path(tmp_path):
    path = tmp_path / "kinds.csv"
    path.write_text("Parent;Child\ndrink; tea\nherb;tea\n;drink\ndrink;007\n")
    assert dict(gspx.Taxonomy.read(path)) == {"tea": {"drink", "herb"}, "007": {"drink"}}
    assert gspx.mine([["tea"], ["007"]], 2, taxonomy=path).to_dict() == {(("drink",),): 2}


def test_numbers_in_a_text_table_meet_numbers_in_the_data():
    taxonomy = gspx.Taxonomy.read(io.BytesIO(b"child,parent\n1,10\n2,10\n10,food\n"))
    db = read("1 -1 -2 2 -1 -2 10 -1 -2")
    assert gspx.mine(db, 3, taxonomy=taxonomy).to_dict() == {((10,),): 3, (("food",),): 3}
    assert gspx.count(db, [[10]], taxonomy=taxonomy).tolist() == [3]
    assert gspx.count([["1"], ["2"]], [["food"]], taxonomy={1: "food"}).tolist() == [1]
    assert gspx.mine([["a"], ["b"]], 2, taxonomy={"a": 1, "b": 1}).to_dict() == {((1,),): 2}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tea,drink\nmilk,drink\n", "no column 'child'; choose from 'tea', 'drink'"),
        ("child,parent\na,b\nb,a\n", "cycle"),
        ("child,parent\na,b,c\n", "line 2 should have 2 fields"),
        ("child,parent\n", "no row has both"),
    ],
)
def test_bad_tables(text, message):
    with pytest.raises(gspx.InputError, match=message):
        gspx.Taxonomy.read(io.BytesIO(text.encode()))


@pytest.mark.parametrize("columns", [["type"], "type,category", ["type", "TYPE"]])
def test_bad_levels(columns):
    with pytest.raises(gspx.InputError, match="levels"):
        gspx.Taxonomy.from_levels(pd.DataFrame(PRODUCTS, columns=LEVELS), columns)


def test_the_levels_of_a_real_log(shared):
    path = shared / "data" / "journey.parquet"
    taxonomy = gspx.Taxonomy.from_levels(path, LEVELS)
    assert taxonomy["CIGARETTES"] == {"category:CIGARETTES"}
    assert (
        len(taxonomy["SEASONAL"]) == pl.read_parquet(path).filter(type="SEASONAL")["category"].n_unique() > 1
    )
