"""Reading columns of numbers from a CSV file, as spreadsheets and people save it."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import charset_normalizer
import numpy as np

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_common.io.files import read_bytes

#: For each column wanted, the headings that it may have, each with its factor to SI units.
Columns = Mapping[str, Mapping[str, float]]

MAX_TABLE_BYTES = 128 * 1024 * 1024
MAX_LINES = 1_100_000  # a spreadsheet's whole sheet fits
MAX_LINE_LENGTH = 65_536
# The first that fits is used. Left to choose, the detector takes a lone µ or ° for another script.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_SYMBOLS = str.maketrans({"µ": "u", "μ": "u", "°": " deg ", "º": " deg "})
_SEPARATORS = ",;\t| "
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$|#+$)")  # but not a spreadsheet's #DIV/0!
_MOST_TITLE_LINES = 100
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS = {mark: re.compile(rf"[{mark}'\s](?<=\d.)(?=\d{{3}}(?!\d))") for mark in ".,"}
_BLANKS = {"", "-", "--", "na", "n/a", "#n/a", "nan", "-nan", "none", "null"}


def spelled(stems: Sequence[str], units: Mapping[str, float]) -> dict[str, float]:
    """The headings that one column may have, each with its factor to SI units.

    They are every stem joined to every unit. A unit may be empty.
    """
    return {f"{stem}_{unit}".strip("_"): units[unit] for unit in units for stem in stems}


class _Sheet(NamedTuple):
    path: Path
    lines: list[str]
    first_row: int  # its index among the lines
    separator: str
    headings: list[str]  # as in the header, without any units from the row below
    places: dict[str, tuple[int, float]]  # each column's index and factor

    @property
    def indices(self) -> list[int]:
        return [index for index, _ in self.places.values()]


def read_table(
    path: Path,
    required: Columns | Sequence[Columns],
    optional: Columns | None = None,
    *,
    blanks: bool = False,
    most: int = MAX_LINES,
) -> dict[str, Array]:
    """Read the named columns of a CSV file, each as a (rows,) array in SI units.

    Lines above the header and empty rows are passed over.

    A heading is matched in lower case with its punctuation as underscores: "Force (N)" is force_n.
    Of several sets of `required` columns, the first that the header has is read. With `blanks`,
    a cell that is empty or says that it has no value is NaN. More than `most` rows are refused.
    """
    sheet = _open(path, required, optional)
    headings, indices, places = sheet.headings, sheet.indices, sheet.places

    table = _plain_numbers(sheet.lines[sheet.first_row :], sheet.separator, len(headings), indices)
    if table is None or len(table) > most:
        cells = _cells(sheet, most)
        decimal = _decimal_mark(path, cells, sheet.separator)
        numbers = (_number(cell, decimal) for row in cells.values() for cell in row)
        table = np.fromiter(numbers, float).reshape(len(cells), -1)
        line_numbers = list(cells)
        for row, column in np.argwhere(~np.isfinite(table)).tolist():
            number, heading = line_numbers[row], headings[indices[column]]
            cell = cells[number][column]
            if not (blanks and cell.lower() in _BLANKS):
                raise InputError(f"{path}: line {number}: {heading}: {cell[:40]!r} is not a number")
    return {name: table[:, i] * factor for i, (name, (_, factor)) in enumerate(places.items())}


def read_text(
    path: Path, required: Columns | Sequence[Columns], optional: Columns | None, most: int
) -> dict[int, dict[str, str]]:
    """Read the named columns of a CSV file as text: each row's cells, by its line number."""
    sheet = _open(path, required, optional)
    cells = _cells(sheet, most)
    return {number: dict(zip(sheet.places, row, strict=True)) for number, row in cells.items()}


def read_headings(path: Path, required: Columns) -> list[str]:
    """The headings of a CSV file's header, which is the first line with the `required` columns."""
    return _open(path, required, None).headings


def _open(path: Path, required: Columns | Sequence[Columns], optional: Columns | None) -> _Sheet:
    lines = _read_lines(path)
    choices = [required] if isinstance(required, Mapping) else required
    start, separator, found = _find_header(path, lines, choices)
    headings, units = _header_at(lines, start, separator)
    places = _locate(path, headings, units, {**found, **(optional or {})})
    return _Sheet(path, lines, start + 1 + any(units), separator, headings, places)


def _read_lines(path: Path) -> list[str]:
    content = read_bytes(path, MAX_TABLE_BYTES)
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_LINES:
        raise InputError(f"{path}: more than the limit of {MAX_LINES:,} lines")
    readings = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf)
    text = str(min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=""))
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if max(map(len, lines)) > MAX_LINE_LENGTH:
        raise InputError(f"{path}: a line is over the limit of {MAX_LINE_LENGTH:,} characters")
    return lines


def _plain_numbers(rows: list[str], separator: str, width: int, indices: list[int]) -> Array | None:
    """The quick way through a long log that a program wrote. None if any row needs thought."""
    if separator not in ",\t" or not any(rows):
        return None
    if any(row.count(separator) >= width or '"' in row or "#" in row for row in rows):
        return None
    try:
        table = np.loadtxt(rows, delimiter=separator, usecols=indices, ndmin=2)
    except ValueError:
        return None
    return table if np.isfinite(table).all() else None


def _cells(sheet: _Sheet, most: int) -> dict[int, list[str]]:
    """The wanted cells of each row under the header, by line number."""
    path, lines, first_row, separator, headings, _ = sheet
    wanted, cells = sheet.indices, {}
    for number, line in enumerate(lines[first_row:], first_row + 1):
        row = _split(line, separator)
        if not any(row) or _COMMENT.match(row[0]):
            continue
        if _headings(row[:1]) == headings[:1] and _headings(row) == headings:
            continue
        if any(row[len(headings) :]):
            raise InputError(
                f"{path}: line {number}: more values than headings; with decimal commas, separate"
                " the columns by semicolons"
            )
        cells[number] = [row[index] if index < len(row) else "" for index in wanted]
        if len(cells) > most:
            raise InputError(f"{path}: more than the limit of {most:,} rows")
    if not cells:
        raise InputError(f"{path}: there are no rows under the header")
    return cells


def _split(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator if separator != " " else None)]
    cells = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(cells)]


def heading_of(text: str) -> str:
    """A heading in the form in which it is matched: lower-case words joined by underscores."""
    return "_".join(re.findall(r"[^\W_]+", text.lower().translate(_SYMBOLS)))


def _headings(cells: Iterable[str]) -> list[str]:
    return [heading_of(cell) for cell in cells]


def _header_at(lines: list[str], index: int, separator: str) -> tuple[list[str], list[str]]:
    """That line's headings, and the unit under each if the next line has no digit."""
    headings = _headings(_split(lines[index], separator))
    below = "".join(lines[index + 1 : index + 2])
    cells = [] if re.search(r"\d|^\W*#", below) else _split(below, separator)
    units = ["" if cell.lower() in _BLANKS else heading_of(cell) for cell in cells]
    return headings, (units + [""] * len(headings))[: len(headings)]


def _ends_with(heading: str, unit: str) -> bool:
    """As `load_nm` does with `n_m`, and `time_ms` does not with `s`."""
    words = heading.split("_")
    return unit.replace("_", "") in ("".join(words[-count:]) for count in (1, 2, 3)) or not unit


def _with_units(headings: list[str], units: list[str]) -> list[str]:
    return [
        heading if _ends_with(heading, unit) else f"{heading}_{unit}"
        for heading, unit in zip(headings, units, strict=True)
    ]


def _find_header(
    path: Path, lines: list[str], choices: Sequence[Columns]
) -> tuple[int, str, Columns]:
    fewest_missing = [list(required.values()) for required in choices]
    for index in range(min(len(lines), _MOST_TITLE_LINES)):
        for separator in _SEPARATORS:
            headings, units = _header_at(lines, index, separator)
            offered = {*headings, *_with_units(headings, units)}
            for choice, required in enumerate(choices):
                missing = [known for known in required.values() if offered.isdisjoint(known)]
                if not missing:
                    return index, separator, required
                fewest_missing[choice] = min(fewest_missing[choice], missing, key=len)
    wanted = (
        ", and one called ".join(" or ".join(known) for known in each) for each in fewest_missing
    )
    raise InputError(
        f"{path}: no header has a column called {'; nor '.join(dict.fromkeys(wanted))}"
    )


def _locate(
    path: Path, headings: list[str], units: list[str], columns: Columns
) -> dict[str, tuple[int, float]]:
    """The index and factor of each column that is there, preferring its earlier headings."""
    full, places = _with_units(headings, units), {}
    readable = {heading for known in columns.values() for heading in known}
    for heading, unit, both in zip(headings, units, full, strict=True):
        if heading in readable and both not in readable:
            raise InputError(f"{path}: {heading}: {unit[:40]!r} under it is not one of its units")
    for name, known in columns.items():
        heading = next((each for each in known if each in full), "")
        if heading:
            if full.count(heading) > 1:
                raise InputError(f"{path}: two columns are called {heading}")
            places[name] = full.index(heading), known[heading]
    return places


def _decimal_mark(path: Path, cells: dict[int, list[str]], separator: str) -> str:
    """One mark for the whole file, from the numbers that can be read only one way."""
    certain: dict[str, int] = {}
    doubtful: dict[str, tuple[int, str]] = {}
    for number, row in cells.items():
        for cell in row:
            if "." in certain and "," not in cell:
                continue
            mark = max(".,", key=cell.rfind)
            if _COULD_BE_THOUSANDS.fullmatch(cell):
                doubtful.setdefault(mark, (number, cell))
            elif cell.count(mark) == 1 and math.isfinite(_number(cell, mark)):
                certain.setdefault(mark, number)
    if len(certain) == 2:
        raise InputError(
            f"{path}: line {certain[',']} has a decimal comma, but line {certain['.']} a point"
        )
    unsettled = doubtful.get(",") or (doubtful.get(".") if separator == ";" else None)
    if unsettled and not certain:
        raise InputError(
            f"{path}: line {unsettled[0]}: {unsettled[1]} could have a decimal mark or a thousands"
            " separator; save the file with commas between columns and decimal points"
        )
    return next(iter(certain), ".")


def _number(cell: str, decimal: str) -> float:
    """NaN if it is not one. A thousands separator must stand before a group of three digits."""
    grouping = "," if decimal == "." else "."
    plain = _THOUSANDS[grouping].sub("", cell)
    try:
        return math.nan if grouping in plain else float(plain.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan
