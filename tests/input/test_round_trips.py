"""Random databases come back from every format as they went in, and damage gives only `InputError`."""

import datetime as dt
import gzip
import io
import json
from xml.sax.saxutils import quoteattr

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from input.samples import COLUMNS, HEADER, as_csv, as_xlsx, contents, read

import gspx
from gspx.readers.tokens import tokenize

AWKWARD = st.sampled_from(["007", "7", "7.0", "NA", "NULL", "nan", "None", "true", "1e3", "2024-01-01"])
WORDS = AWKWARD | st.text("abé茶07_.", min_size=1, max_size=3)
# A line break beside a row's worth of separators is refused, as what lies between two stray quotes.
NAMES = AWKWARD | st.text("ab é茶,;|\t\n\"'<&#\\", min_size=1, max_size=6).map(str.strip).filter(
    lambda name: name and not ("\n" in name and any(name.count(mark) >= 2 for mark in ",;\t"))
)
INSTANTS = st.datetimes(dt.datetime(1950, 1, 1), dt.datetime(2100, 1, 1)).map(
    lambda time: time.replace(microsecond=time.microsecond // 1000 * 1000 or 1000)
)
INTEGERS = st.integers(-(10**4), 10**4)


def logs(names, times):
    sequences = st.dictionaries(times, st.sets(names, min_size=1, max_size=3), min_size=1, max_size=3)
    return st.dictionaries(names, sequences.map(lambda rows: sorted(rows.items())), min_size=1, max_size=4)


def nested(items):
    return st.lists(st.lists(st.sets(items, max_size=3), max_size=4), min_size=1, max_size=4)


def as_parquet(rows):
    data = io.BytesIO()
    pl.DataFrame(rows, HEADER, orient="row").write_parquet(data)
    return data.getvalue()


def as_records(rows):
    return [json.dumps(dict(zip(HEADER, row, strict=True)), default=str) for row in rows]


def as_spmf(sequences, stamps=None):
    lines = (
        "".join(f"{next(stamps) if stamps else ''} {' '.join(map(str, items))} -1 " for items in sequence)
        for sequence in sequences
    )
    return "".join(f"{line}-2\n" for line in lines)


def as_timed_spmf(log):
    stamps = (f"<{time}>" for rows in log.values() for time, _ in rows)
    return as_spmf([[items for _, items in rows] for rows in log.values()], stamps)


def as_cspade(log):
    return "".join(
        f"{name} {time} {len(items)} {' '.join(map(str, items))}\n"
        for name in log
        for time, items in log[name]
    )


def as_xes(log):
    def named(name):
        return f'<string key="concept:name" value={quoteattr(str(name))}/>'

    def events(rows):
        return "".join(
            f'<event>{named(item)}<date key="time:timestamp" value="{time}"/></event>'
            for time, items in rows
            for item in items
        )

    return f"<log>{''.join(f'<trace>{named(name)}{events(log[name])}</trace>' for name in log)}</log>"


TABLES = {
    "csv": lambda rows: as_csv([HEADER, *rows]),
    "csv with blank lines": lambda rows: as_csv([HEADER, [], *rows], delimiter=";"),
    "tsv.gz": lambda rows: gzip.compress(as_csv([HEADER, *rows], delimiter="\t").encode("utf-16")),
    "parquet": as_parquet,
    "jsonl": lambda rows: "\n".join(as_records(rows)),
    "json": lambda rows: f"[{','.join(as_records(rows))}]",
    "xlsx": lambda rows: as_xlsx(log=[HEADER, *rows]),
}
TIMES = [INSTANTS, INTEGERS, st.dates(dt.date(1950, 1, 1)), INTEGERS.map(lambda n: n / 4)]


@pytest.mark.parametrize("format", TABLES)
@settings(max_examples=40)
@given(log=st.one_of([logs(NAMES, times) for times in TIMES]), shuffler=st.randoms())
def test_tables(format, log, shuffler):
    rows = [[name, time, item] for name in log for time, items in log[name] for item in sorted(items)]
    shuffler.shuffle(rows)
    assert contents(read(TABLES[format](rows), missing=[], **COLUMNS)) == log


@settings(max_examples=40)
@given(logs(NAMES, INSTANTS))
def test_xes(log):
    assert contents(read(as_xes(log))) == log


@given(logs(WORDS, INTEGERS))
def test_cspade(log):
    assert contents(read(as_cspade(log))) == log


@given(nested(st.integers(0, 10**20) | st.integers(0, 9)))
def test_spmf(sequences):
    assert list(read(as_spmf(sequences))) == sequences


@given(logs(st.integers(0, 99), INTEGERS))
def test_spmf_with_times(log):
    assert list(contents(read(as_timed_spmf(log))).values()) == list(log.values())


@given(st.text("0019-  \t\n"), st.sampled_from([1, 1, 1, 9000]))
def test_tokens_are_what_split_gives(text, copies):
    codes, words = tokenize(text.encode() * copies)
    assert [words[code] for code in codes.tolist()] == (text * copies).split()


@pytest.mark.parametrize("length", range(1, 20))
def test_tokens_of_each_length(length):
    codes, words = tokenize(b"-" * length + b" 1\n" + b"9" * length)
    assert [words[code] for code in codes] == ["-" * length, "1", "9" * length]


@given(nested(NAMES | INTEGERS))
def test_json_lists(sequences):
    assert list(read(json.dumps(sequences, default=list), format="json")) == sequences


@given(st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=4))
def test_text(sequences):
    db = read("\n".join(map(" ".join, sequences)), format="text")
    assert list(db) == [[{word} for word in words] for words in sequences]


LOG = {1: [(1, {1, 2}), (20, {3})], 2: [(5, {10})], 3: [(1, {2}), (2, {1, 30})]}
SEQUENCES = [[items for _, items in rows] for rows in LOG.values()]
EVENTS = [[name, f"2024-02-{time + 9}", item] for name in LOG for time, items in LOG[name] for item in items]
WHOLE_FILES = [
    ("spmf", "@ITEM=1=a\n" + as_spmf(SEQUENCES), {}),
    ("spmf", as_spmf(SEQUENCES), {}),
    ("spmf", as_timed_spmf(LOG), {}),
    ("cspade", as_cspade(LOG), {}),
    ("json", json.dumps(SEQUENCES, default=list), {}),
    ("text", "a b c\nb a\n", {}),
    ("xes", as_xes(LOG), {}),
    ("csv", TABLES["csv"](EVENTS), COLUMNS),
    ("jsonl", TABLES["jsonl"](EVENTS), COLUMNS),
]
SCRAPS = st.binary(max_size=2) | st.sampled_from(
    [
        text.encode()
        for text in [*' \n-<>#@.,"[]{}\u00a0\x1c', "-1", " -2 ", "9" * 25, "1e999", "null", "\\ud800"]
    ]
)


@pytest.mark.parametrize(("format", "text", "columns"), WHOLE_FILES, ids=[file[0] for file in WHOLE_FILES])
@given(
    st.lists(st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 999]), SCRAPS), min_size=1, max_size=3),
    st.booleans(),
)
def test_damage_gives_a_sound_database_or_an_input_error(format, text, columns, edits, named):
    data = text.encode()
    for share, cut, scrap in edits:
        at = int(share * len(data))
        data = data[:at] + scrap + data[at + cut :]
    try:
        db = read(data, format=format if named else None, **columns)
    except gspx.InputError as error:
        assert "\n" not in str(error)
    else:
        arrays = db.items, db.transaction_offsets, db.sequence_offsets, db.times
        assert list(gspx.Database.from_arrays(*arrays, labels=db.labels)) == list(db)
