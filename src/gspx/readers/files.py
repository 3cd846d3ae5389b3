"""The bytes and the text of a file."""

import contextlib
import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TypeAlias

from gspx.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


@dataclass(frozen=True)
class File:
    """A file in memory, unpacked. Unlike a pipe, it can be read twice."""

    name: str
    data: bytes

    @property
    def extension(self) -> str:
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1].removeprefix(".")


FileLike: TypeAlias = str | os.PathLike[str] | IO[bytes] | File


def open_file(source: FileLike) -> File:
    """Load a path, standard input ("-") or a binary file object."""
    if isinstance(source, File):
        return source
    if isinstance(source, str) and source == "-":
        name, load = "standard input", sys.stdin.buffer.read
    elif isinstance(source, str | os.PathLike):
        name, load = os.fsdecode(source), Path(os.path.expanduser(os.fsdecode(source))).read_bytes
    elif hasattr(source, "read"):
        name, load = str(getattr(source, "name", "") or "the input"), source.read
    else:
        raise InputError(
            f"expected a path or a binary file, not {type(source).__name__}: "
            "frames go to Database.from_frame, and lists to Database.from_sequences"
        )
    with naming(name):
        try:
            data = load()
            if not isinstance(data, bytes):
                raise InputError('open the file in binary mode ("rb")')
            if data.startswith(b"\x1f\x8b"):
                data = gzip.decompress(data)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise InputError("the gzip data is truncated or damaged: copy the file again") from None
        except (OSError, ValueError) as error:
            raise InputError(getattr(error, "strerror", None) or str(error)) from None
    return File(name, data)


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name in front of the errors about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name if name.isprintable() else repr(name)}: {error}") from None


def as_utf8(data: bytes, encoding: str | None = None) -> bytes:
    """The text in UTF-8, with no byte-order mark and every line ended by a line feed alone."""
    if encoding or not data.isascii():
        from charset_normalizer import from_bytes

        # With next to no sample to judge by, the first encoding that fits every byte wins.
        match = from_bytes(
            data,
            cp_isolation=[encoding] if encoding else _ENCODINGS,
            steps=1,
            chunk_size=1,
            threshold=float("inf"),
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise InputError(
                f"this is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}: "
                "set encoding (--encoding), or save the file as UTF-8"
            )
        data = str(match).encode()
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # Fixed-width exports pad values with zero bytes.
    if b"\0" in data and b"\0" in (data := re.sub(rb'(?<!\0)\0++(?=[,;|"\t\n])', b"", data)):
        raise InputError(
            f"line {line_at(data, data.index(0))} holds a zero byte, so the file is damaged or not text; "
            "for UTF-16 with no byte-order mark, set encoding (--encoding) to utf-16-le"
        )
    if not data or data.isspace():
        raise InputError("the file is empty: export it again")
    return data


def line_at(text: bytes, position: int) -> int:
    return text.count(b"\n", 0, position) + 1


def damaged(kind: str, error: BaseException) -> InputError:
    return InputError(f"the file is truncated, damaged or not {kind} ({first_line(error)}): export it again")


def first_line(error: BaseException) -> str:
    """What a library said, fit for a message of one line."""
    return repr(str(error).strip().partition("\n")[0][:160])[1:-1]
