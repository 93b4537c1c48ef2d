"""A file as people save it gives the clean file's corpus, or a message with the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pamkit.corpus import Corpus
from pamkit.errors import CorpusError

HEADER = ["id", "label", "score", "text"]
ROWS = [
    ["007", "shop", "1.50", "The delivery was late, and the box damaged."],
    ["008", "hotel", "2", 'She said "great value"; friendly staff'],
    ["009", "shop", "3", "NA"],
    ["010", "", "4", ""],
    ["011", "hotel", "5", "Café prices\nare too high"],
]
WORDS = [
    ["delivery", "late", "box", "damaged"],
    ["said", "great", "value", "friendly", "staff"],
    ["na"],
    [],
    ["café", "prices", "high"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSON_LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def table(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Corpus.read(tmp_path / name, **options)

    return read


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def zipped(**members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.csv", content)
    return saved.getvalue()


def assert_clean(corpus):
    assert list(corpus) == WORDS
    assert corpus.ids == ["007", "008", "009", "010", "011"]
    assert corpus.labels == ["shop", "hotel", "shop", None, "hotel"]
    assert list(corpus.metadata.values()) == [["1.50", "2", "3", "4", "5"]]
    assert corpus.summary.empty_documents == 1


SAVED = {
    "clean.csv": table(),
    "windows.CSV": "\ufeff" + table(lineterminator="\r\n", quoting=csv.QUOTE_ALL),
    "old-mac.csv": table().replace("\n", "\r"),
    "semicolons.csv": table(delimiter=";"),
    "bars.csv": table(delimiter="|"),
    "sep-line.csv": "sep=;\n" + table(delimiter=";"),
    "tabs.tsv": table(delimiter="\t"),
    "tabs-from-excel.txt": table(delimiter="\t"),
    "no-extension": table(),
    "header-case.csv": table([[" ID", "Label ", "Score", "TEXT"], *ROWS]),
    "title.csv": table([["Survey, 2026"], ["Exported by", "Ann"], [], HEADER, *ROWS]),
    "blank-rows.csv": table([[], HEADER, ROWS[0], [""] * 4, [], *ROWS[1:], [], []]),
    "trailing-separator.csv": table([[*row, ""] for row in (HEADER, *ROWS)]),
    "totals.csv": table([HEADER, *ROWS, ["Total", "", "15.5", ""]]),
    "fenced.csv": f"```csv\n{table()}```\n",
    "lines.jsonl": JSON_LINES,
    "lines.json": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "key-case.jsonl": JSON_LINES.replace('"text"', '"Text"', 2),
    "array.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": json.dumps({name: [row[name] for row in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps(
        {name: dict(enumerate(row[name] for row in RECORDS)) for name in HEADER}
    ),
    "packed.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "packed.csv.bz2": bz2.compress(table().encode()),
    "packed.csv.xz": lzma.compress(table().encode()),
    "packed.zip": zipped(answers=table()),
    "book.xlsx": workbook(notes=[["Read me"]], data=[["A title"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_clean_corpus(read, name):
    assert_clean(read(name, SAVED[name]))


@pytest.mark.parametrize("name", ["clean.csv", "tabs.tsv", "lines.jsonl", "array.json"])
def test_standard_input(monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED[name].encode())))
    assert_clean(Corpus.read("-"))


def test_parquet(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert_clean(Corpus.read(tmp_path / "a.parquet"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_or_refused(read, encoding):
    assert_clean(read("a.csv", table().encode(encoding), encoding=encoding))
    with pytest.raises(CorpusError, match=r"not UTF-8 .* encoding"):
        read("a.csv", table().encode(encoding))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "red fox, quick\n\nthe and\nblue whale\n\n\n"),
        ("a.csv", "Answer\nred fox, quick\n\nthe and\nblue whale\n\n"),
        ("a.csv", 'Our survey\n\nanswer\n"red fox, quick"\n""\nthe and\nblue whale'),
        ("a.csv", "# Exported: today\nWhy?\nred fox quick\n\nthe and\nblue whale\n"),
        ("a.json", '["red fox, quick", null, "the and", "blue whale"]'),
        ("a.xlsx", workbook(one=[["Why?"], ["red fox, quick"], [], ["the and"], ["blue whale"]])),
    ],
    ids=["lines", "column", "titled", "commented", "json", "excel"],
)
def test_blank_and_stop_word_rows_stay_in_a_single_column(read, name, content):
    corpus = read(name, content)
    assert list(corpus) == [["red", "fox", "quick"], [], [], ["blue", "whale"]]
    assert corpus.ids == ["0", "1", "2", "3"]
    assert corpus.labels is None
    assert "2 empty documents" in str(corpus.summary)


def test_a_cell_of_three_megabytes(read):
    corpus = read("a.csv", table([["id", "text"], ["1", "word, " * 500_000], ["2", "other"]]))
    assert corpus.offsets.tolist() == [0, 500_000, 500_000]
    assert len(corpus.excerpts[0]) <= 400


def test_tab_separated_text_without_quoting(read):
    corpus = read("a.tsv", 'id\ttext\n1\t"Great" product\n2\t"never closed\n3\tfine\n')
    assert list(corpus) == [["great", "product"], ["closed"], ["fine"]]


def test_the_obvious_text_column_is_found_under_a_title(read):
    rows = [[number, "North East", row[3], "Strongly agree"] for number, row in enumerate(ROWS)]
    header = ["No.", "Region", "What did you think of us?", "Q2"]
    corpus = read("a.xlsx", workbook(survey=[["Wave", 3], header, *rows]))
    assert list(corpus) == WORDS
    assert corpus.metadata["No."] == [0, 1, 2, 3, 4]
    assert 'text from "What did you think of us?"' in str(corpus.summary)


def test_named_columns_are_joined(read):
    content = "pmid,journal,title,abstract\n7,Gut,Liver,Bile ducts\n"
    corpus = read("a.csv", content, text=["Title", "abstract"], label="journal", id="pmid")
    assert list(corpus) == [["liver", "bile", "ducts"]]
    assert (corpus.ids, corpus.labels, corpus.metadata) == (["7"], ["Gut"], {})
    assert corpus.preprocessing.text_columns == ("title", "abstract")


def test_a_table_without_a_header(read):
    corpus = read("a.csv", table(ROWS), header=0, id="column 1")
    assert (list(corpus), corpus.ids[0]) == (WORDS, "007")


def test_keys_that_first_appear_late(read):
    records = [{"text": "early"}] * 1500 + [{"text": "late", "label": "x", "year": 2026}]
    corpus = read("a.json", json.dumps(records))
    assert corpus.labels == [None] * 1500 + ["x"]
    assert corpus.metadata == {"year": [None] * 1500 + [2026]}


def test_word_lists_in_a_file_are_taken_as_given(read):
    corpus = read("a.jsonl", '{"tokens": ["New_York", "the"]}\n{"tokens": []}\n')
    assert list(corpus) == [["New_York", "the"], []]


def test_a_folder_with_subfolders_as_labels(tmp_path):
    for name in "sport/b.txt", "sport/a.TXT", "art/0001", "top.md", "art/x.png", ".git/config":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"first\nsecond {name[:3]}")
    corpus = Corpus.read(tmp_path)
    assert corpus.ids == ["art/0001", "sport/a.TXT", "sport/b.txt", "top.md"]
    assert corpus.labels == ["art", "sport", "sport", None]
    assert corpus[3] == ["first", "second", "top"]
    assert "Passed over 1 file" in str(corpus.summary)


def test_labels_that_nearly_match_are_reported(read, caplog):
    read("a.csv", "label,text\nShop,red\nshop,blue\n")
    assert '"Shop", "shop"' in caplog.text


REFUSED = [
    ("a.csv", table(), {"text": "txt"}, r'no column "txt". Did you mean "text".*"id", "label"'),
    ("a.csv", "a,b\nred fox runs far,big blue whale swims\n", {}, '"a", "b" could each be'),
    ("a.csv", "a,b\n1,2\n3,4\n", {}, "no column holds text"),
    ("a.csv", table(ROWS), {}, "row 1 looks like a document"),
    ("a.csv", "id,text\n1,red\n2,blue, green\n", {}, "row 3 has 3 cells but the header has 2"),
    ("a.csv", "n,q\n1,red, blue\n2,blue, green\n", {}, "row 2 has 3 cells"),
    ("a.csv", 'id,text\n1,"red\n2,blue\n', {}, "row 2 has a quote"),
    ("a.csv", "id,text\n", {}, "no documents"),
    ("a.txt", "", {}, "no documents"),
    ("a.txt", "the and\nof\n", {}, "no words are left .* stop words"),
    ("a.txt", "red\nblue\n", {"min_documents": 2}, "fewer than 2 documents.*min_documents"),
    ("a.txt", "red\n", {"tokenizer": str.split}, 'Did you mean "tokeniser"'),
    ("a.txt", "red\n", {"max_share": 50}, "max_share=50"),
    ("a.txt", "red\n", {"encoding": "klingon"}, "unknown encoding"),
    ("a.jsonl", '{"text": "red"}\n\n{"text": \n', {}, "line 3, .* not valid JSON"),
    ("a.json", "[" * 100_000, {}, "nested too deeply"),
    ("a.json", "[1, 2]", {}, "expected an object or a text"),
    ("a.csv.gz", SAVED["packed.jsonl.gz"][:-20], {}, "damaged"),
    ("a.zip", zipped(a="x", b="y"), {}, "exactly one file"),
    ("a.xlsx", table(), {}, "cannot be read as a spreadsheet"),
    ("a.xlsx", workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), {}, 'sheets "a", "b" could each'),
    ("a.xlsx", SAVED["book.xlsx"], {"sheet": "x"}, 'no sheet "x".*"data"'),
    ("a.pdf", "%PDF", {}, 'cannot read the format "pdf"'),
]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"), REFUSED, ids=[case[3] for case in REFUSED]
)
def test_the_message_names_the_cause(read, name, content, options, cause):
    with pytest.raises(CorpusError, match=cause):
        read(name, content, **options)


def test_a_missing_file(tmp_path):
    with pytest.raises(CorpusError, match=r"cannot read .*absent\.csv"):
        Corpus.read(tmp_path / "absent.csv")


PIECES = [*',;\t"\n\n []{}:1\0', "text", "id", "red fox", '"text"', "null", "sep="]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["csv", "json", "txt", "x"]))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"damaged.{suffix}"
    path.write_text("".join(pieces))
    try:
        corpus = Corpus.read(path)
    except CorpusError:
        return
    assert len(corpus.ids) == len(corpus) > 0
