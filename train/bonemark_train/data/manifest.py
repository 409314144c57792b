"""A list of photographs and their labels, as labs keep it: a CSV file or a workbook."""

import csv
import re
from dataclasses import replace
from pathlib import Path

from bonemark.errors import BonemarkError, DataError
from bonemark.marks.regions.cells import region_columns, region_in
from bonemark.marks.result import VOID
from bonemark.study.marks import INDETERMINATE
from bonemark.study.places import Place
from bonemark.tables.header import Header, find_header, rows_under
from bonemark.tables.rows import DateCell, Row
from bonemark.tables.text import counted, is_placeholder, one_spelling, some
from bonemark_train.data import labels
from bonemark_train.data.columns import REQUIRED, ROLES, Columns, candidates, positions
from bonemark_train.data.listing import Entry, Listing
from bonemark_train.data.paths import FileFinder
from bonemark_train.data.vocabulary import is_element, is_unknown

_FRAME = re.compile(r"frame-([0-9a-f]{12})")  # the workbench's stand-in for a specimen
_OF_A_PROJECT = "counted", "analyst_call", "truth"  # columns of its export


def _find_header(manifest: Path, chosen: Columns) -> tuple[Header, list[str]]:
    def known(cells: list[str]) -> int:
        found = candidates(cells, chosen)
        return sum(bool(found[role]) for role in REQUIRED)

    header, notes = find_header(manifest, known, len(REQUIRED))
    if not header.known:
        seen = f" Its widest row has: {some(header.cells, 30)}." if header.cells else ""
        raise DataError(
            f"{manifest} has no header with the columns path and label.{seen} Start it with the "
            "row path,label,specimen, or name your own headers with --column path=HEADER "
            "--column label=HEADER."
        )
    return header, notes


def _as_a_project_trains(names: list[str], rows: list[Row]) -> tuple[list[Row], list[str]]:
    """Each real mark once, with its known class in place of the analyst's call."""
    state, call, truth = map(names.index, _OF_A_PROJECT)
    kept = [row for row in rows if row[1][state] not in ("no: repeat", "no: sample")]
    notes = []
    if left_out := len(rows) - len(kept):
        notes.append(f"Left out {counted(left_out, 'row')} of repeated or simulated marks.")
    if known := [cells for _, cells in kept if cells[truth]]:
        notes.append(f"The column truth outranks analyst_call in {counted(len(known), 'row')}.")
    for cells in known:
        cells[call] = cells[truth]
    return kept, notes


def _from_results(
    names: list[str], rows: list[Row], chosen: Columns
) -> tuple[Columns, list[Row], list[str]]:
    """In a table that Bonemark exported, `label` is the model's answer and may be empty."""
    if "label" not in chosen and any(cells[names.index("analyst_call")] for _, cells in rows):
        chosen = {**chosen, "label": "analyst_call"}
    source, notes = chosen.get("label", "label").casefold(), []
    if source == "label":
        notes.append("The labels are a model's own answers, unless you have corrected them.")
    at = names.index(source) if source in names else None
    labelled = [row for row in rows if at is None or row[1][at] not in ("", VOID)]
    if left_out := len(rows) - len(labelled):
        notes.append(f"Left out {counted(left_out, 'row')} with no {source}.")
    if at is not None and source == "analyst_call" and "counted" in names:
        decided = [row for row in labelled if row[1][at] != INDETERMINATE]
        if left_out := len(labelled) - len(decided):
            notes.append(f"Left out {counted(left_out, 'row')} called {INDETERMINATE}.")
        labelled = decided
    return chosen, labelled, notes


def _holds_elements(rows: list[Row], column: int | None) -> bool:
    """A column called `Bone` may say `femur`, which is no specimen's name."""
    return column is not None and 2 * sum(is_element(row[column]) for _, row in rows) > len(rows)


def _entry(cells: dict[str, str], region: list[str], finder: FileFinder) -> Entry:
    for role in REQUIRED:
        if not cells[role]:
            raise DataError(f"no {role}. Fill it in or delete the row.")
    for role in (*REQUIRED, "specimen"):
        if isinstance(cells[role], DateCell):
            raise DataError(
                f"the spreadsheet has turned the {role} into the date {cells[role]}. "
                "Format the column as text, and type it again."
            )
    name, frame = cells["path"].replace("\\", "/"), _FRAME.fullmatch(cells["specimen"])
    specimen, setup = (
        None if is_placeholder(cell) or is_unknown(cell) else cell
        for cell in (cells["specimen"], cells["setup"])
    )
    return Entry(
        name,
        cells["label"],
        finder.find(name),
        specimen=None if frame else specimen,
        setup=setup,
        region=region_in(region),
        frame=frame[1] if frame else None,
    )


def _place_columns(names: list[str], roles: dict[str, int]) -> dict[str, int]:
    """Those of the site and the level in a project's export, where they tell specimens apart.

    A lab's own list may have one bone under two levels. Parting it would inflate the scores.
    """
    is_export = {*Place._fields, "counted", "analyst_call", "model_version"} <= set(names)
    if is_export and roles.get("specimen") == names.index("specimen"):
        return {name: names.index(name) for name in ("site", "level")}
    return {}


def _respelt(entries: list[Entry], specimen_cells: list[str]) -> tuple[list[Entry], list[str]]:
    classes, notes = labels.one_name_each(entry.label for entry in entries)
    specimens = one_spelling(entry.specimen or "" for entry in entries)
    setups = one_spelling(entry.setup or "" for entry in entries)
    spelt = zip(entries, classes, specimens, setups, one_spelling(specimen_cells), strict=True)
    return [
        replace(
            e, label=label, specimen=bone or None, setup=setup or None, specimen_cell=cell or None
        )
        for e, label, bone, setup, cell in spelt
    ], notes


def _checked(manifest: Path, lines: list[int], entries: list[Entry]) -> list[Entry]:
    """Each mark once, if no label is a slip and no two rows contradict each other."""
    strays = labels.strays([entry.label for entry in entries])
    if wrong := [(n, e.label) for n, e in zip(lines, entries, strict=True) if e.label in strays]:
        found = [f'{manifest}, line {n}: the label "{text}" {strays[text]}.' for n, text in wrong]
        raise DataError("\n".join([*found[:20], "Correct the label, or delete the row."]))
    marks: dict[object, Entry] = {}
    for line, entry in zip(lines, entries, strict=True):
        first = marks.setdefault((entry.source, entry.region), entry)
        if (first.label, first.specimen, first.setup) != (entry.label, entry.specimen, entry.setup):
            raise DataError(
                f"{manifest}, line {line}: {entry.name} is listed earlier with another label, "
                "specimen or setup. Keep one of the rows."
            )
    return list(marks.values())


def _column_notes(header: list[str], roles: dict[str, int], region: list[int]) -> list[str]:
    used = [f'{role} from "{header[at]}"' for role, at in roles.items()]
    used += [f"region from {', '.join(header[at] for at in region)}"] if region else []
    rest = [cell for at, cell in enumerate(header) if cell and at not in (*roles.values(), *region)]
    notes = [f"Columns: {', '.join(used)}." + (f" Not used: {some(rest, 20)}." if rest else "")]
    if rest and "specimen" not in roles:
        notes.append("If one of those names the bone, pass --column specimen=HEADER.")
    if {"x1", "y1", "x2", "y2"} <= {cell.casefold() for cell in rest}:
        notes.append("Whole photographs are used, as a region also needs the column width.")
    return notes


def read_manifest(manifest: Path, chosen: Columns) -> Listing:
    """The marks that a CSV file or workbook lists. `chosen` overrules the usual headers."""
    try:
        header, notes = _find_header(manifest, chosen)
        rows = list(rows_under(manifest, header))
    except (csv.Error, OSError) as error:
        raise DataError(f"{manifest} cannot be read ({error}). Save it as CSV UTF-8.") from error
    names = [cell.casefold() for cell in header.cells]
    if {*_OF_A_PROJECT, "model_version"} <= set(names) and "label" not in chosen:
        rows, remarks = _as_a_project_trains(names, rows)
        notes += remarks
    if {"analyst_call", "model_version"} <= set(names):
        chosen, rows, remarks = _from_results(names, rows, chosen)
        notes += remarks
    roles, region = positions(str(manifest), header.cells, chosen), region_columns(names, rows)
    if "specimen" not in (*chosen, *names) and _holds_elements(rows, roles.get("specimen")):
        del roles["specimen"]
    finder, entries, places = FileFinder(manifest.parent), [], _place_columns(names, roles)
    for line, cells in rows:
        named = {role: cells[roles[role]] if role in roles else "" for role in ROLES}
        try:
            entry = _entry(named, [cells[at] for at in region], finder)
        except BonemarkError as error:
            raise DataError(f"{manifest}, line {line}: {error}") from error
        if places and entry.specimen:
            place = Place(cells[places["site"]], cells[places["level"]], entry.specimen)
            entry = replace(entry, specimen=str(place))
        entries.append(entry)
    as_typed = [cells[names.index("specimen")] if "specimen" in names else "" for _, cells in rows]
    entries, respellings = _respelt(entries, as_typed)
    notes = [*_column_notes(header.cells, roles | places, region), *notes, *respellings]
    marks = _checked(manifest, [line for line, _ in rows], entries)
    return Listing(manifest.stem, marks, notes=tuple(notes))
