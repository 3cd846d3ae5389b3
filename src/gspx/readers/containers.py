"""Tables out of Parquet and Excel files."""

import io
from collections.abc import Hashable, Sequence

import polars as pl

from gspx.errors import InputError, import_extra
from gspx.readers.files import damaged
from gspx.readers.frames import POLARS_ERRORS, Table
from gspx.readers.headers import HEADER_ROWS, find_columns, header_score


def read_parquet(data: bytes, wanted: Sequence[Hashable]) -> Table:
    try:
        names = list(pl.read_parquet_schema(io.BytesIO(data)))
        frame = pl.read_parquet(data, columns=[names[place] for place in set(find_columns(names, wanted))])
    except (*POLARS_ERRORS, OSError) as error:
        raise damaged("Parquet", error) from None
    return Table(frame, lambda row: f"row {row + 1}", source={"format": "parquet"})


def read_workbook(data: bytes, wanted: Sequence[Hashable], sheet: str | None = None) -> Table:
    """The one sheet that has the wanted columns, with every cell as text."""
    fastexcel = import_extra("fastexcel", "excel", "reading Excel files")
    try:
        book = fastexcel.read_excel(data)
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(
                f"there is no sheet {sheet!r}; choose from {', '.join(map(repr, book.sheet_names))}"
            )
        grids = {
            name: pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string"))
            for name in (book.sheet_names if sheet is None else [sheet])
        }
    except (fastexcel.FastExcelError, *POLARS_ERRORS) as error:
        raise damaged("Excel", error) from None
    scores = {
        (name, number): header_score(cells, wanted)
        for name, grid in grids.items()
        for number, cells in enumerate(grid.head(HEADER_ROWS).rows())
    }
    if not scores:
        raise InputError("the workbook is empty: export it again")
    fitting = dict.fromkeys(name for (name, _), score in scores.items() if score[0] == len(wanted))
    if len(fitting) > 1:
        raise InputError(
            f"the sheets {', '.join(map(repr, fitting))} all have these columns: "
            "choose one with sheet (--sheet)"
        )
    sheet, header = max(scores, key=scores.__getitem__)
    names = [(cell or "").strip() for cell in grids[sheet].row(header)]
    body = grids[sheet].slice(header + 1)
    filled = body.select(pl.any_horizontal(pl.all().str.strip_chars() != "").fill_null(False)).to_series()
    # A cell that holds a date alone comes out with a time of midnight.
    frame = pl.DataFrame(
        {
            names[place]: body.to_series(place)
            .filter(filled)
            .str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
            for place in find_columns(names, wanted)
        }
    )
    return Table(
        frame,
        lambda row: f"sheet {sheet!r}, row {header + 2 + filled.arg_true()[row]}",
        typed=True,
        source={"format": "xlsx", "sheet": sheet, "header": f"row {header + 1}"},
    )
