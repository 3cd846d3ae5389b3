import csv
import gzip
import unicodedata

import pytest
from input.samples import COLUMNS, EXPECTED, HEADER, ROWS, as_csv, contents, read

import gspx

TABLE = [HEADER, *ROWS]
CLEAN = as_csv(TABLE)
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons": as_csv(TABLE, delimiter=";"),
    "tabs": as_csv(TABLE, delimiter="\t"),
    "pipes": as_csv(TABLE, delimiter="|"),
    "sep line": "sep=^\n" + as_csv(TABLE, delimiter="^"),
    "all quoted": as_csv(TABLE, quoting=csv.QUOTE_ALL),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16": as_csv(TABLE, delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": 'Sales by customer, date; 5" wide\n\n"Spring\n' + CLEAN,
    "padded titles": as_csv([["Sales", "", ""], ["product", "all", ""], ["", "", ""], *TABLE], delimiter=";"),
    "empty rows": as_csv([HEADER, [], *ROWS[:2], ["", "", ""], [" "], *ROWS[2:], [], []]),
    "a row of spaces": as_csv([HEADER, [" ", " ", "\u00a0"], *ROWS]),
    "names in another case": as_csv([[" Customer", "DATE ", "Product"], *ROWS]),
    "spaces around values": as_csv([[f" {cell}\u00a0" for cell in row] for row in TABLE]),
    "spaces around quotes": as_csv(TABLE, quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "no-break spaces": CLEAN.replace(" ", "\u00a0"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "zero-byte padding": CLEAN.replace("tea", "tea\0\0"),
    "reversed and repeated": as_csv([HEADER, *ROWS[::-1], *ROWS]),
    "separator ends the rows": as_csv([HEADER, *([*row, ""] for row in ROWS)]),
    "separator ends the header": as_csv([[*HEADER, ""], *ROWS]),
    "other columns": as_csv([["", *row, 'a "long"\nnote, too'] for row in TABLE]),
    "a very long value": as_csv([[*HEADER, "note"], [], *([*row, "x" * 140_000] for row in ROWS)]),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_same_as_the_clean_file(name):
    db = read(SAME_AS_CLEAN[name], **COLUMNS)
    assert contents(db) == EXPECTED
    assert (db.skipped_rows, len(db.items)) == (0, 5)


@pytest.mark.parametrize("item", ['5" disk', '"Heroes" album', '"a" or "b"', "Ã la", "👩‍🔧 ✅", "\x1b[1m§¤"])
@pytest.mark.parametrize("mark", ",\t")
def test_unquoted_values_stay_as_typed(item, mark):
    text = f"s{mark}i\n1{mark}{item}\n2{mark}{item}\n"
    assert list(read(text, sequence="s", item="i")) == [[{item}], [{item}]]


def test_quotes_and_separators_in_a_long_file():
    rows = [[str(n), 'a, "b"\n' * (n % 40) + "c"] for n in range(4000)]
    text = as_csv([["s", "i"], *rows])
    assert list(read(text, sequence="s", item="i")) == [[{item}] for _, item in rows]
    with pytest.raises(gspx.InputError, match="should have 2 fields but has 1"):
        read(text + "4000\n", sequence="s", item="i")


def test_rows_without_an_event_are_skipped_and_counted():
    db = read(CLEAN + "8,2024-01-01,\n,never,tea\nTotal,,\n" + CLEAN, **COLUMNS)
    assert contents(db) == EXPECTED
    assert db.skipped_rows == 4  # the second header too


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
def test_other_encodings_by_name(encoding):
    assert list(read("s,i\n1,お茶\n".encode(encoding), sequence="s", item="i", encoding=encoding)) == [
        [{"お茶"}]
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN + "8,2024-01-01\n", "line 7 should have 3 fields but has 2: .*truncated"),
        (CLEAN + "8\n,,\n", "line 7 should have 3 fields but has 1"),
        (CLEAN + "8,2024-01-01,milk, whole\n", "line 7 should have 3 fields but has 4: put quotes"),
        (CLEAN + "8,2024-01-01,tea,\n8,2024-01-01\n", "line 7 should have 3 fields but has 4"),
        (CLEAN + '8,2024-01-01,"milk, wh', "line 7 has a quoted value that does not end"),
        (CLEAN + '8,2024-01-01,"a\n9,2024-01-01,"b\n', "line 7 has a quoted value"),
        (
            "Title\n" + CLEAN + '\n8,2024-01-01,"a\nb"\n9,,tea\n',
            "line 11, column 'date': the time is missing",
        ),
        (CLEAN + "8,soon,tea\n", "line 7, column 'date': 'soon' cannot be read as a time: .*time_format"),
        (
            "Title\n" + CLEAN.replace("product", "sku"),
            "no column 'product'; choose from 'customer', 'date', 'sku'",
        ),
        ("customer,date,product,product\n1,2,3,4\n", "2 columns are named 'product'"),
        ("customer,date,product\n", "a header but no rows"),
        ("customer,date,product", "a header but no rows"),
        ("customer,date,product\n1,2,\n", "no row has both"),
        ("", "the file is empty"),
        ("\ufeff\r\n", "the file is empty"),
        (gzip.compress(CLEAN.encode())[:-9], "gzip data is truncated"),
        (b"customer,date,product\n1,2,\x81\n", "not text in UTF-8, UTF-16 or Windows-1252: set encoding"),
        (CLEAN.encode() + bytes(40), "line 7 holds a zero byte"),
        ("customer,date,product\n1,2,a\n".encode("utf-16-le"), "set encoding .* to utf-16-le"),
    ],
)
def test_refusals_name_the_cause_and_the_place(data, message):
    with pytest.raises(gspx.InputError, match=message) as caught:
        read(data, **COLUMNS)
    assert "\n" not in str(caught.value)
