"""The four dots as people save them: the same seven corrections, or a message with the cause."""

import bz2
import gzip
import io
import lzma
import sys

import numpy as np
import pytest

from perceptron_machine import InputError, load, run, stream
from perceptron_machine.data import source
from perceptron_model.errors import DataWarning

DOTS = [[1, 3], [2, 3], [2, 1], [3, 1]]
BARE = "1,3,1\n2,3,1\n2,1,-1\n3,1,-1\n"
NAMED = "größe,höhe,art\n1,3,süß\n2,3,süß\n2,1,sauer\n3,1,sauer\n"
ARFF = (
    "% dots\n@RELATION dots\n@attribute a INTEGER\n@attribute 'b c'\treal\n"
    "@attribute kind {yes,no}\n\n@data\n1,3,yes\n2,3,yes\n% more\n2,1,no\n3,1,no\n"
)
TEXTS = {
    "bare": BARE,
    "header": NAMED,
    "semicolons": NAMED.replace(",", ";"),
    "tabs": NAMED.replace(",", "\t"),
    "bars": BARE.replace(",", "|"),
    "aligned": "  a   b  label\n  1   3      1\n  2   3      1\n  2   1     -1\n 3 1 -1\n",
    "decimal commas": "1,0;3,0;1\n2,0;3,0;1\n2,0;1,0;-1\n3,0;1,0;-1\n",
    "quoted decimal commas": '"1,0","3,0",1\n"2,0","3,0",1\n"2,0","1,0",0\n"3,0","1,0",0\n',
    "commas inside cells": "a, cm;b, cm;kind\n1;3;up, yes\n2;3;up, yes\n2;1;no, no\n3;1;no, no\n",
    "semicolons inside cells": "1,3,u;p\n2,3,u;p\n2,1,n;o\n3,1,n;o\n",
    "stated separator": "sep=;\n" + NAMED.replace(",", ";"),
    "crlf": BARE.replace("\n", "\r\n"),
    "cr": NAMED.replace("\n", "\r"),
    "no last line end": BARE.rstrip(),
    "quotes": '"a, in cm","b","c"\n"1","3","z, ""1"""\n2,3,"z, ""1"""\n2,1,"a\nb"\n3,1,"a\nb"\n',
    "wrapped header": '% fat,"Width\n(cm)",kind\n' + BARE,
    "header wrapped twice": '# of legs;"Width\nin\ncm";"the\nkind"\n' + BARE.replace(",", ";"),
    "open quote in a comment": '# From Smith, "Dots and\n# lines", 1958\n' + BARE,
    "spaces before quotes": '1, 3, "z, 1"\n2, 3, "z, 1"\n2, 1, "a"\n3, 1, a\n',
    "blank rows": "\n\n" + NAMED.replace("\n", "\n,,\n\n"),
    "comments": "# made up\n1,3,1\n# more\n2,3,1\n2,1,-1\n% last\n3,1,-1\n",
    "header in a comment": "# a,b,label\n" + BARE,
    "title": "Four dots, measured\n\n" + NAMED,
    "titles as full as the header": "Dots,by,me\n\nFour,,\n" + NAMED,
    "padded title": "Four dots,,\n" + NAMED,
    "title and no header": "Four dots\n" + BARE,
    "spaces and case": "a , b , kind\n 1, 3, Up\n2 ,3 ,UP \n2,1,down\n3,1, Down\n",
    "zero and one": BARE.replace("-1", "0"),
    "spellings of a number": "1,3,+1\n2.0,3e0,1.0\n2,1,-1\n3,1,−1\n",
    "yes and no": "1,3,Yes\n2,3,y\n2,1,NO\n3,1,n\n",
    "true and false": "1,3,TRUE\n2,3,true\n2,1,False\n3,1,false\n",
    "separators at the end": NAMED.replace("\n", ",\n"),
    "row numbers from pandas": ",a,b,c\n0,1,3,1\n1,2,3,1\n2,2,1,0\n3,3,1,0\n",
    "row numbers from R": '"a" "b" "c"\n"7" 1 3 "up"\n"2" 2 3 "up"\n"9" 2 1 "no"\n"4" 3 1 "no"\n',
    "row names from R": '"a","b","c"\n"A 1",1,3,1\n"B",2,3,1\n"C",2,1,0\n"D",3,1,0\n',
    "row numbers from R, unquoted": "a b c\n1 1 3 1\n2 2 3 1\n3 2 1 0\n4 3 1 0\n",
    "column numbers from pandas": "0,1,2\n1.0,3.0,1\n2.0,3.0,1\n2.0,1.0,0\n3.0,1.0,0\n",
    "row and column numbers": ",0,1,2\n0,1,3,1\n1,2,3,1\n2,2,1,0\n3,3,1,0\n",
    "column numbers above words": "Dots\n1;2;3\n1;3;q\n2;3;q\n2;1;p\n3;1;p\n",
    "labels in single quotes": "1,3,'1'\n2,3,'+1'\n2,1,'-1'\n3,1,'-1'\n",
    "all in single quotes": "'1','3','yes'\n'2','3','yes'\n'2','1','no'\n'3','1',no\n",
    "spaces, then a tab": "1 3\t1\n2 3\t1\n2 1\t-1\n3 1\t-1\n",
    "a tab, then spaces": "1\t3 1\n2\t3 1\n2\t1 -1\n3\t1 -1\n",
    "arff": ARFF,
    "arff with a range": ARFF.replace("INTEGER", "INTEGER [0, 9]"),
    "arff with a comment on an attribute": ARFF.replace("no}", "no} % it's the class"),
    "arff with comments after data": ARFF.replace(",yes", ",yes % up").replace("1,no", "1,no%down"),
    "arff with commas at the end": ARFF.replace(",yes", ",yes,").replace("1,no", "1,no,"),
    "arff with tabs": ARFF.replace(",", "\t"),
    "arff with spaces": ARFF.replace(",", " ").replace("kind {", "kind{"),
    "arff with a percent sign": ARFF.replace("yes", "9%").replace("no", "'1 %'"),
    "sparse arff": ARFF.replace("1,3,yes", "{0 1, 1 3, 2 yes}"),
}
FORMS = {name: text.encode() for name, text in TEXTS.items()}
FORMS |= {name: NAMED.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")}
FORMS |= {f"{name} and no header": BARE.encode(name) for name in ("utf-8-sig", "utf-16")}
FORMS |= {"cp1252 with a comment": f"# dots\n{NAMED}".encode("cp1252")}
FORMS |= {"utf-16-be": ("\ufeff" + NAMED).encode("utf-16-be")}
FORMS |= {f"gzip {name}": gzip.compress(FORMS[name]) for name in ("bare", "cp1252", "arff")}
FORMS |= {"bzip2": bz2.compress(FORMS["header"]), "xz": lzma.compress(FORMS["header"])}


def assert_four_dots(data, **options):
    result = run(data, engine="fixed", **options)
    assert result.job.samples.x.tolist() == DOTS
    assert (result.corrections, result.weights.tolist()) == (7, [-1, -4, 5])
    return result.job.samples


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "dots"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", FORMS)
def test_text(form, saved):
    assert_four_dots(saved(FORMS[form]))


@pytest.mark.parametrize("form", ["header", "utf-16", "gzip cp1252"])
def test_standard_input(form, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS[form])))
    samples = assert_four_dots("-")
    assert (samples.names, samples.classes) == (("größe", "höhe"), ("sauer", "süß"))


@pytest.mark.slow
def test_libsvm(saved):
    assert_four_dots(saved("# dots\n+1 1:1 2:3\n+1 1:2 2:3 # two\n-1 1:2 2:1\n-1 1:3 2:1"))
    assert load(saved("1 3:2\n0\n0 1:5\n")).x.tolist() == [[0, 0, 2], [0, 0, 0], [5, 0, 0]]
    with pytest.raises(InputError, match="row 2 is not valid LIBSVM"):
        load(saved("1 1:2\n0 2:1 1:1\n"))


def test_workbook(tmp_path):
    import openpyxl

    book, path = openpyxl.Workbook(), tmp_path / "dots.xlsx"
    sheet = book.create_sheet("Dots")
    for row in [["Four dots"], [], ["a", "b", "c"], *([*dot, dot[1] > 2] for dot in DOTS)]:
        sheet.append(row)
    book.save(path)
    assert "sheet 'Dots' of 2" in assert_four_dots(path).notes
    book.active.append(["Read me"])
    book.save(path)
    with pytest.raises(InputError, match="`sheet` chooses among 'Sheet', 'Dots'"):
        load(path)
    assert_four_dots(path, sheet="dots")
    assert_four_dots(path, sheet=2)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="damaged, cut short"):
        load(path)


def test_a_workbook_may_hold_numbers_beside_text_with_decimal_commas(tmp_path):
    import openpyxl

    book, path = openpyxl.Workbook(), tmp_path / "mixed.xlsx"
    for row in ["a", "b", "kind"], [1.5, "1,9", "p"], [1.234, "1.234,5", "q"], ["2,5", 1e-7, "q"]:
        book.active.append(row)
    book.save(path)
    with pytest.raises(InputError, match="`decimal='comma'`"):
        load(path)
    assert load(path, decimal="comma").x.tolist() == [[1.5, 1.9], [1.234, 1234.5], [2.5, 1e-7]]


@pytest.mark.parametrize("form", ["bare", "gzip bare"])
def test_packing_is_known_by_the_content_and_not_the_name(form, tmp_path):
    (tmp_path / "dots.xz").write_bytes(FORMS[form])
    assert_four_dots(tmp_path / "dots.xz")


@pytest.mark.parametrize("form", ["gzip bare", "bzip2", "xz"])
def test_a_packed_file_that_is_cut_short_is_refused(form, saved):
    with pytest.raises(InputError, match="damaged, cut short"):
        load(saved(FORMS[form][:-9]))


def test_numpy_archives(tmp_path):
    path, labels = tmp_path / "dots.npz", [1, 1, 0, 0]
    for arrays in (
        {"X": DOTS, "y": labels, "about": [0]},
        {"kinds": ["b", "b", "a", "a"], "points": DOTS},
        {"table": np.column_stack([DOTS, labels])},
    ):
        np.savez(path, **arrays)
        assert_four_dots(path)
    for arrays, message in (
        ({"x": DOTS, "y": [1, 0]}, "one label for each row"),
        ({"x": np.array(DOTS, object), "y": labels}, "not plain data"),
    ):
        np.savez(path, **arrays)
        with pytest.raises(InputError, match=message):
            load(path)


def test_tables_in_memory():
    import pandas as pd

    assert_four_dots(np.column_stack([DOTS, [1, 1, 0, 0]]))
    frame = pd.DataFrame({"kind": list("bbaa"), "p": [1, 2, 2, 3], "q": [3.0, 3, 1, 1]})
    assert assert_four_dots(frame, label="kind").names == ("p", "q")


@pytest.mark.parametrize(
    ("content", "cause", "settles"),
    [
        ("1,b,1\n" + BARE, "row 1 could be a header or data", {"header": True}),
        ("2023,2024,kind\n" + BARE, "row 1 could be a header or data", {"header": True}),
        ("0,1,y\n" + BARE, "row 1 could be a header or data", {"header": True}),
        ("0,1,2\n" + BARE, "row 1 could be a header or data", {"header": True}),
        ("a,b,c\ncm,cm,-\n" + BARE, "rows 1 and 2 both look like a header", {"skip_rows": 2}),
        ("a,b\n" + BARE, "row 1 has 2 cells", {"skip_rows": "1"}),
        (BARE + "8,8\n", "row 5 has 2 cells", {"skip_rows": "5-9"}),
        (NAMED.encode("utf-16-le"), "give its `encoding`", {"encoding": "utf-16-le"}),
    ],
)
def test_an_unclear_form_names_its_cause_and_an_option_settles_it(content, cause, settles, saved):
    with pytest.raises(InputError, match=cause):
        load(saved(content))
    assert_four_dots(saved(content), **settles)


def test_two_separators_that_do_equally_well_are_asked_about(saved):
    path = saved("1|p;5\n2|q;6\n")
    with pytest.raises(InputError, match="either could set the cells apart"):
        load(path)
    assert load(path, separator="|").x.tolist() == [[1], [2]]


def test_no_header_keeps_a_first_row_that_looks_like_one(saved):
    assert len(load(saved("0,1,2\n" + BARE), header=False, positive=1)) == 5


def test_thousands_are_never_guessed(saved):
    path = saved("1,234;0.5;a\n2;1.5;b\n")
    with pytest.raises(InputError, match="row 1, column 1: in '1,234' it is unclear"):
        load(path)
    assert load(path, decimal="point").x[0, 0] == 1234
    assert "decimal commas" in load(saved("1,234;5;a\n2,5;1;b\n")).notes


@pytest.mark.parametrize("label", ["µ✓", "да", "→", "½²", "日本", "😀", "é", "“±°”", "€", "Ã"])
def test_utf8_is_never_taken_for_windows_1252(label, saved):
    samples = load(saved(f"1,3,{label}\n2,3,{label}\n2,1,a\n3,1,a\n"))
    assert samples.classes == ("a", label)
    assert load(saved(f"1,a\n2,{label}")).classes == ("a", label)


def test_windows_1252_is_said_because_other_code_pages_fit_it_too(saved):
    path = saved("1,да\n2,нет\n".encode("cp1251"))
    assert "read as Windows-1252" in load(path).notes
    assert load(path, encoding="cp1251").classes == ("да", "нет")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_character_may_straddle_two_reads(encoding, saved, monkeypatch):
    path = saved(("1,日本\n2,é😀\n" * 20).encode(encoding))
    for size in range(40, 56):
        monkeypatch.setattr(source, "CHUNK_BYTES", size)
        samples = load(path)
        assert (len(samples), samples.classes) == (40, ("é😀", "日本"))


def test_an_encoding_may_show_late(saved):
    path = saved((b"1,a" + b" " * 5_000 + b"\n") * 1_000 + b"2,caf\xe9\n")
    assert load(path).classes == ("a", "café")


def test_a_large_stream_that_is_not_utf_8_is_refused_with_the_text_at_fault(saved, monkeypatch):
    monkeypatch.setattr(source, "MAX_DETECTED_BYTES", 64)
    path = saved(b"1,a\n" * 40 + b"2,caf\xe9\n")
    with pytest.raises(InputError, match=r"2,caf\\xe9' is not utf-8.*`encoding`"):
        stream(path, classes="a,café")
    with stream(path, classes="a,café", encoding="cp1252") as rows:
        assert sum(map(len, rows)) == 41
    assert load(path).classes == ("a", "café")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("2,3,yes", "2,3,maybe", "row 9 .*'maybe' is not one of 'yes', 'no'"),
        ("2,3,yes", "2,yes", "row 9 .*2 values for 3 attributes"),
        ("2,3,yes", "2,x,yes", "row 9 .*'x'"),
        ("2,3,yes", "2,3,'yes", "row 9 .*not closed"),
        ("2,3,yes", "{0 2, 3 1}", "row 9 .*no attribute 3"),
        ("2,3,yes", "{0 2, 1}", "row 9 .*pairs"),
        ("INTEGER", "relational", "row 3 .*the type of 'a'"),
        ("@data", "", "and then @data"),
    ],
)
def test_invalid_arff_is_refused_by_row(old, new, said, saved):
    with pytest.raises(InputError, match=said):
        load(saved(ARFF.replace(old, new)))


def test_a_sparse_arff_row_leaves_out_zeros_and_first_values(saved):
    samples = load(saved(ARFF.replace("1,3,yes", "{1 3}")))
    assert (samples.x[0].tolist(), samples.classes[samples.targets[0]]) == ([0, 3], "yes")


def test_a_very_long_cell(saved):
    assert len(load(saved(f"{'word ' * 50_000},1,p\nshort,2,q\n"), drop=1)) == 2


@pytest.mark.parametrize("separator", ";\t|")
def test_one_decimal_comma_among_words_is_no_separator(separator, saved):
    samples = load(saved("a b ok\n0,5 yes up\n1,5 no down\n2,5 no up\n".replace(" ", separator)))
    assert samples.x.tolist() == [[0.5, 1], [1.5, 0], [2.5, 0]]


def test_words_in_single_quotes_and_arff_escapes_keep_the_names_that_models_hold(saved):
    assert load(saved("1,'a'\n2,a\n3,b\n"), label=2).classes == ("'a'", "a", "b")
    arff = "@relation t\n@attribute a real\n@attribute c {'p\\u00e9','q\\101'}\n@data\n"
    assert load(saved(arff + "1,'p\\u00e9'\n2,'q\\101'\n")).classes == ("pé", "qA")


def test_a_short_header_above_rows_that_count_from_1_gets_a_warning(saved):
    with pytest.warns(DataWarning, match="one name fewer"):
        load(saved("a,b\n1,2,p\n2,3,q\n3,1,p\n4,1,q\n5,5,p\n"))


def test_a_short_header_above_quoted_numbers_needs_its_missing_name(saved):
    text = '"a","b"\n"17","2.5","p"\n"12","1.5","q"\n"30","3.5","p"\n'
    with pytest.raises(InputError, match="give it one name for each column"):
        load(saved(text))
    assert load(saved('"",' + text)).x.tolist() == [[2.5], [1.5], [3.5]]


def test_decimal_commas_between_spaces_are_asked_about(saved):
    path = saved("a b kind\n1,0 3 up\n2,0 3 up\n2,0 1 down\n3,0 1 down\n")
    with pytest.raises(InputError, match="both ',' and ' '"):
        load(path)
    assert_four_dots(path, separator="space")


def test_inputs_that_count_up_in_the_first_row_get_a_warning(saved):
    with pytest.warns(DataWarning, match="row 1 counts up like column numbers"):
        load(saved("0,1,2,3,0\n5,4,3,2,1\n2,2,7,1,0\n"))


def test_a_comment_in_a_sheet_is_a_single_cell(tmp_path):
    import openpyxl

    book, path = openpyxl.Workbook(), tmp_path / "dots.xlsx"
    rows = [[f"# {n}", *dot, dot[1] > 2] for n, dot in enumerate(DOTS)]
    for row in ["# of dot", "a", "b", "c"], ["# measured twice"], *rows:
        book.active.append(row)
    book.save(path)
    assert_four_dots(path, drop="# of dot")
