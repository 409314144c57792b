import datetime
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bonemark.errors import DataError
from bonemark.tables import rows as tables
from bonemark.tables.spreadsheets import csv_lines
from bonemark_train.data.columns import parse_columns
from bonemark_train.data.sources import list_data
from tests.train.data.sets import listed, manifest, touch

ROWS = [("a/uña.png", "cut", "007"), ("b/2.png", "tooth", None)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("path,label,specimen\na/uña.png,cut,007\nb/2.png,tooth,\n", "utf-8"),
        (
            "Path;LABEL; Specimen\r\n;;\r\na\\uña.png;cut;007\r\n\r\nb\\2.png;tooth;\r\n",
            "utf-8-sig",
        ),
        ("sep=;\npath;label;specimen\na/uña.png;cut;007\nb/2.png;tooth\n", "cp1252"),
        ("path\tlabel\tspecimen\r\na/uña.png\tcut\t007\r\nb/2.png\ttooth\t\r\n", "utf-16"),
        ('Marks,,,\nlabel,note,specimen,path\ncut ,"a, b",007,a/uña.png\ntooth,,,b/2.png', "utf-8"),
    ],
)
def test_a_manifest_as_spreadsheets_save_it(tmp_path, text, encoding):
    (tmp_path / "marks.csv").write_bytes(text.encode(encoding))
    assert listed(tmp_path / "marks.csv") == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header"),
        ("a.png,cut\nb.png,tooth", "no header"),
        ("path,label\na.png,cut\nb.png,", "line 3: no label"),
        ("path,label\na,b.png,cut", "line 2: more cells"),
        ("path,label\na.png,cut\na.png,tooth", "line 3: a.png is listed earlier"),
    ],
)
def test_an_ambiguous_manifest_names_the_cause(tmp_path, text, message):
    (tmp_path / "marks.csv").write_text(text)
    with pytest.raises(DataError, match=message):
        listed(tmp_path / "marks.csv")


def test_one_class_in_two_spellings(tmp_path):
    (tmp_path / "marks.csv").write_text("path,label\na,Cut\nb,CUT \nc,cut.\nd,cut\0")
    assert {label for _, label, _ in listed(tmp_path / "marks.csv")} == {"Cut"}


@pytest.mark.parametrize(
    "header",
    [
        "file,class,specimen_id",
        "Image,Agent,Bone ID",
        "File name,Mark type,Specimen no.",
        "photo,LABEL,Specimen #",
        "image_path,agent,Cat. Nº",
        "Filename,Class,Bone",
    ],
)
def test_the_usual_headers(tmp_path, header):
    assert listed(manifest(tmp_path, header, "a.png,cut,007")) == [("a.png", "cut", "007")]


def test_the_surer_header_wins_and_the_summary_says_which(tmp_path):
    path = manifest(tmp_path, "Image,Agent,Bone,Bone ID,Type", "a.png,cut,femur,12,score")
    assert listed(path) == [("a.png", "cut", "12")]
    assert list_data(str(path)).notes == (
        'Columns: path from "Image", label from "Agent", specimen from "Bone ID". '
        "Not used: Bone, Type.",
    )


def test_a_skeletal_element_is_no_specimen(tmp_path):
    path = manifest(tmp_path, "file,agent,Bone", "a.png,cut,Femur")
    assert (listed(path)[0][2], listed(path, specimen="Bone")[0][2]) == (None, "Femur")


def test_a_doubtful_column_is_the_users_to_name(tmp_path):
    path = manifest(tmp_path, "file,Agent,Class,Os,Bone", "a.png,lion,tooth,7,femur")
    with pytest.raises(DataError, match=r'label: Agent, Class.*--column "label=Agent"'):
        listed(path)
    chosen = parse_columns(["Label = agent", "specimen=Os"])
    assert listed(path, **chosen) == [("a.png", "lion", "7")]
    assert listed(path, label="Class", specimen="") == [("a.png", "tooth", None)]
    with pytest.raises(DataError, match=r"no column called Actor\. Its columns are: file, Agent"):
        listed(path, label="Actor")
    with pytest.raises(DataError, match=r"are: file, Verdict.*--column label=HEADER"):
        listed(manifest(tmp_path, "file,Verdict", "a.png,cut"))


@pytest.mark.parametrize("options", [["Agent"], ["agent=A"], ["label="], ["label=A", "label=B"]])
def test_a_malformed_column_option(options):
    with pytest.raises(DataError, match="--column"):
        parse_columns(options)


@pytest.mark.parametrize("cell", ["NA", "n/a", "#N/A", "?", "-", "unknown", "None", "nan", "s/n"])
def test_a_missing_specimen_is_no_bone(tmp_path, cell):
    assert listed(manifest(tmp_path, "path,label,specimen", f"a,cut,{cell}"))[0][2] is None


def with_labels(folder, *odd):
    labels = ["cut", "trampling", "stage 1", "type A"] * 6 + list(odd)
    return manifest(folder, "path,label", *(f"{n}.png,{label}" for n, label in enumerate(labels)))


@pytest.mark.parametrize("stray", ["?", "cut?", "-", "NA", "#REF!", "trampeling", "cutt"])
def test_a_stray_label_stops_with_its_line(tmp_path, stray):
    with pytest.raises(DataError, match=r"line 26: the label"):
        listed(with_labels(tmp_path, stray))


@pytest.mark.parametrize("small", ["percussion", "none", "stage 2", "type B", "pit", "unknown"])
def test_a_small_class_is_a_class(tmp_path, small):
    assert listed(with_labels(tmp_path, small))[-1][1] == small


@pytest.mark.parametrize("typed", ["cut mark", "Cutmarks", "cut_marks", "cuts"])
def test_another_name_for_a_class_joins_it(tmp_path, typed):
    listing = list_data(str(with_labels(tmp_path, typed)))
    assert listing.entries[-1].label == "cut"
    assert f'"{typed}" is read as "cut".' in listing.notes


def test_a_guessed_encoding_is_stated(tmp_path):
    (tmp_path / "m.csv").write_bytes("path,label\n1.png,порез\n2.png,зуб".encode("cp1251"))
    assert [label for _, label, _ in listed(tmp_path / "m.csv")] == ["порез", "зуб"]
    assert "Windows-1251" in list_data(str(tmp_path / "m.csv")).notes[-1]


@pytest.mark.parametrize("written", ["daño/uña.png", "Daño\\UÑA.PNG", "uña.png", "uña"])
def test_a_file_is_found_as_it_was_written(tmp_path, written):
    stored = unicodedata.normalize("NFD", "daño/uña.png")
    touch(tmp_path, stored, "daño/other.png", ".trash/uña.png")
    (entry,) = list_data(str(manifest(tmp_path, "path,label", f"{written},cut"))).entries
    assert entry.source.samefile(tmp_path / stored)


def test_a_name_is_not_guessed_at(tmp_path):
    touch(tmp_path, "cut/1.png", "tooth/1.png", "tooth/2.png")
    with pytest.raises(DataError, match=r"line 2: 1.png could be any of cut/1.png, tooth/1.png"):
        listed(manifest(tmp_path, "path,label", "1.png,cut"))
    (entry,) = list_data(str(manifest(tmp_path, "path,label", "cut/2.png,cut"))).entries
    assert entry.source == tmp_path / "cut/2.png"


@pytest.mark.parametrize(
    ("header", "cells", "region"),
    [
        ("x1;y1;x2;y2;width", "0;40;300;50;32,5", (0, 40, 300, 50, 32.5)),
        ("Width;X1;Y1;X2;Y2", "32.5;0;40;300;50", (0, 40, 300, 50, 32.5)),
        ("region", "0 40 300 50 32.5", (0, 40, 300, 50, 32.5)),
        ("x1;y1;x2;y2;width", ";;;;", None),
        ("region;width", "shaft;0.4", None),
    ],
)
def test_regions(tmp_path, header, cells, region):
    path = manifest(tmp_path, f"path;label;{header}", f"a.png;cut;{cells}")
    assert list_data(str(path)).entries[0].region == region


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("0;40;300;;40", "not five numbers"),
        ("0;40;1,200;50;40", "thousands"),
        ("1.200;40,5;0;50;40", "thousands"),
    ],
)
def test_a_bad_region_names_its_line(tmp_path, cells, message):
    with pytest.raises(DataError, match=f"line 2: .*{message}"):
        listed(manifest(tmp_path, "path;label;x1;y1;x2;y2;width", f"a.png;cut;{cells}"))


def test_an_exported_table_gives_the_analysts_calls(tmp_path):
    header = "file,label,specimen,analyst_call,region,model_version"
    path = manifest(tmp_path, header, "a.png,cut,'007,tooth,,1", "b.png,cut,,,,1")
    assert listed(path) == [("a.png", "tooth", "007")]
    assert "Left out 1 row with no analyst_call." in list_data(str(path)).notes
    uncalled = list_data(str(manifest(tmp_path, header, "a.png,cut,,,,1")))
    assert "a model's own answers" in uncalled.notes[-1]


def workbook(folder, *specimens):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the file names"])
    sheet = book.create_sheet("Marks")
    for row in (["Season 3"], [], ["Image", "Agent", "Specimen no."]):
        sheet.append(row)
    for number, (value, shown_as) in enumerate(specimens):
        sheet.append([f"{number}.png", "cut", value])
        sheet.cell(sheet.max_row, 3).number_format = shown_as
    return book, folder / "marks.xlsx"


def test_a_workbook_gives_the_text_that_it_shows(tmp_path):
    cells = [("007", "@"), (7, "0000"), (12.345, "General"), (12.3, "0.000"), (12.0, "General")]
    book, path = workbook(tmp_path, *cells, (12.341, "0.00"), ("1987/12", "@"), (None, "@"))
    book["Marks"].merge_cells("C10:C11")
    book["Marks"]["Z1048576"].number_format = "@"
    book.save(path)
    found = [specimen for *_, specimen in listed(path)]
    assert found == ["007", "0007", "12.345", "12.300", "12", "12.341", "1987/12", "1987/12"]


def test_a_specimen_that_became_a_date_is_refused(tmp_path):
    book, path = workbook(tmp_path, (datetime.date(1987, 12, 1), "mmm-yy"))
    book.save(path)
    with pytest.raises(DataError, match=r"line 4: .* date 1987-12-01\. Format the column as text"):
        listed(path)


@pytest.mark.parametrize("name", ["marks.xlsx", "marks.xls", "marks.ods"])
def test_an_unusable_workbook_says_how_to_save_it(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(DataError, match=r"as \.xlsx"):
        listed(tmp_path / name)


def test_a_workbook_is_measured_unpacked(tmp_path, monkeypatch):
    book, path = workbook(tmp_path, ("1", "@"))
    book.save(path)
    monkeypatch.setattr(tables, "MAX_BYTES", path.stat().st_size + 1)
    with pytest.raises(DataError, match="too much for a table"):
        listed(path)


@given(st.lists(st.from_regex(r"[0-9]{1,4}([-/.,:e][0-9]{1,3}){0,2}", fullmatch=True), min_size=1))
def test_catalogue_numbers_come_back_from_our_own_tables(tmp_path_factory, numbers):
    rows = [("path", "label", "specimen"), *((f"{n}.png", "cut", s) for n, s in enumerate(numbers))]
    path = manifest(tmp_path_factory.mktemp("list"), *csv_lines(rows))
    assert [specimen for *_, specimen in listed(path)] == numbers


@pytest.mark.parametrize(
    ("ours", "specimens"),
    [
        ("counted,model_version", ["A / 3 / 007", "A / 4a / 007", None]),
        ("a,b", ["007", "007", None]),
    ],
)
def test_levels_part_specimens_only_in_a_projects_export(tmp_path, ours, specimens):
    table = manifest(
        touch(tmp_path, "1.png", "2.png", "3.png"),
        f"file,site,level,specimen,label,analyst_call,{ours}",
        *("1.png,A,3,'007,cut,cut", "2.png,A,4a,'007,cut,cut", "3.png,A,3,,cut,cut"),
    )
    assert [specimen for _, _, specimen in listed(table)] == specimens


def test_a_projects_export_gives_each_real_mark_once_under_its_known_class(tmp_path):
    table = manifest(
        touch(tmp_path, "1", "2", "3", "4", "5"),
        "file,label,counted,analyst_call,truth,model_version",
        *("1,cut,yes,cut,tooth", "2,cut,no: repeat,cut,tooth", "3,cut,no: sample,cut"),
        *("4,(void),no: void,,trampling", "5,tooth,yes,cut"),
    )
    assert listed(table) == [("1", "tooth", None), ("4", "trampling", None), ("5", "cut", None)]


def test_indeterminate_is_no_class_in_a_projects_export(tmp_path):
    header = "file,label,analyst_call,counted,model_version"
    table = manifest(touch(tmp_path, "1", "2"), header, "1,cut,cut", "2,cut,indeterminate")
    assert listed(table) == [("1", "cut", None)]
