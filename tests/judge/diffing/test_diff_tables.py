"""Every value in a user's table is compared or named, and a right table is the same."""

from itertools import product
from pathlib import Path

import pytest

from perceptron_machine import InputError, Samples, diff, run

DOTS = [((1, 3), 1), ((2, 3), 1), ((2, 1), -1), ((3, 1), -1)]


def by_hand(rate=1, start=(0, 0, 0)):
    """A row for every sample of the four dots, as a student's program would work them out."""
    rows, w = [], list(start)
    for number in range(1, 30):
        for sample, (x, y) in enumerate(DOTS, 1):
            score = w[1] * x[0] + w[2] * x[1] + w[0]
            if corrected := y * score <= 0:
                w = [wj + y * rate * xj for wj, xj in zip(w, (1, *x), strict=True)]
            row = {"pass": number, "sample": sample, "label": y, "score": score, "overflow": 0}
            rows.append(row | {"corrected": int(corrected), "w0": w[0], "w1": w[1], "w2": w[2]})
        if not any(row["corrected"] for row in rows[-4:]):
            break
    return rows


def corrections(rows):
    return [row for row in rows if row["corrected"]]


def key(engine="fixed", **options):
    return run("four-dots", engine=engine, **options).trace


@pytest.fixture
def write(tmp_path):
    def call(rows, columns="pass sample w0 w1 w2", weight=str, name="mine.txt", **others):
        def cell(row, column):
            return others.get(column, weight if column[0] == "w" else str)(row[column])

        lines = [" ".join(cell(row, c) for c in columns.split()) for row in rows]
        (tmp_path / name).write_text("\n".join([columns, *lines]) + "\n")
        return tmp_path / name

    return call


def named(result):
    return {part["what"] for part in result.summary()["not_compared"]}


def bits(count):
    return lambda value: f"{value % 2**count:0{count}b}"


def hexadecimal(count):
    return lambda value: f"{value % 2**count:0{(count + 3) // 4}x}"


@pytest.mark.parametrize("engine", ["fixed", "float"])
@pytest.mark.parametrize("header", ["b,w1,w2", "Bias,weight1,weight_2"])
def test_a_wrong_bias_is_found(perceptron, engine, header):
    perceptron("run", "four-dots", "--max-passes=1", f"--engine={engine}", "--trace=key.csv")
    Path("mine.csv").write_text(f"pass,sample,{header}\n1,1,99,1,3\n1,3,99,-1,2\n")
    printed = perceptron("diff", "key.csv", "mine.csv", "--json")
    found = printed.json["first_difference"]
    assert (printed.status, found["field"], found["b"]) == (1, "w0", "99")


@pytest.mark.parametrize("engine", ["fixed", "float"])
@pytest.mark.parametrize(
    "columns",
    [
        "pass sample label score corrected w0 w1 w2 overflow",
        "pass sample w0 w1 w2",
        "sample w0 w1 w2",
        "pass score corrected w0 w1 w2",
    ],
)
def test_each_wrong_value_is_found_or_named(write, engine, columns):
    trace, rows = key(engine, max_passes=2), by_hand()[:8]
    right = diff(trace, write(rows, columns))
    assert (right.same, right.agreed) == (True, 3)
    for at, row in enumerate(rows):
        for column in columns.split():
            wrong = {"label": -row["label"], "corrected": 1 - row["corrected"], "overflow": 1}
            changed = row | {column: wrong.get(column, row[column] + 7)}
            path = write([*rows[:at], changed, *rows[at + 1 :]], columns)
            must_be_found = column[0] == "w" or ("sample" in columns and row["corrected"])
            for result in diff(trace, path), diff(path, trace):
                assert not result.same or (column in named(result) and not must_be_found), changed


def test_what_is_not_compared_is_named_in_words_and_json(perceptron):
    perceptron("run", "four-dots", "--max-passes=1", "--engine=fixed", "--trace=key.csv")
    Path("mine.csv").write_text(
        "pass,sample,a,b,w1,note\n1,1,1,3,1,\nWARNING: late\n1,3,2,1,-1,x\n"
    )
    printed = perceptron("diff", "key.csv", "mine.csv", "--json")
    left_out = [(part["trace"], part["what"]) for part in printed.json["not_compared"]]
    assert left_out == [
        *[("key.csv", what) for what in ("w0", "w2")],
        *[("mine.csv", what) for what in ("a", "b", "note", "line 3")],
    ]
    said = perceptron("diff", "key.csv", "mine.csv").out
    assert "Not compared in mine.csv: a, b, note (a trace has no such column)." in said


def test_a_weight_that_moves_without_a_correction(perceptron, write):
    perceptron("run", "four-dots", "--engine=fixed", "--trace=key.csv")
    rows = by_hand()
    rows[1]["w1"] = 9
    printed = perceptron("diff", "key.csv", str(write(rows, "pass sample corrected w0 w1 w2")))
    assert "DIFFERENT at a row with no correction (pass 1, sample 2)" in printed.out


def test_raw_words_against_a_float_key(write):
    rows = [row | {"w2": 2 * row["w2"]} for row in by_hand()]
    result = diff(key("float"), write(rows), weight_format="Q8.0")
    assert (result.same, named(result)) == (True, {"w0", "w1", "w2"})
    assert not diff(key("float"), write(rows), weight_format="Q8.0", tolerance=0.5).same
    asleep = [row | {"w0": 0, "w1": 0, "w2": 0} for row in rows]
    assert diff(key("float"), write(asleep), weight_format="Q8.0").first_difference.sample == 1


@pytest.mark.parametrize("columns", ["pass sample score w0 w1 w2", "w0 w1 w2"])
@pytest.mark.parametrize("style", ["{:.2f}", "{:g}", "{:.3e}", "{!r}"])
@pytest.mark.parametrize(("engine", "rate"), [("float", 1 / 3), ("fixed", 0.3125)])
def test_values_are_compared_to_the_digits_written(write, engine, rate, style, columns):
    trace, rows = key(engine, rate=rate), by_hand(rate)
    assert diff(trace, write(rows, columns, style.format, score=style.format)).same
    rows[0]["w1"] += 0.011
    found = diff(trace, write(rows, columns, style.format, score=style.format)).first_difference
    assert (found.correction, found.field) == (1, "w1")


def test_rounding_is_said_and_a_tolerance_overrides_it(write):
    trace, path = key("float", rate=1 / 3), write(by_hand(1 / 3), weight="{:.2f}".format)
    assert "only to the digits written" in diff(trace, path).summary()["notes"][0]
    assert not diff(trace, path, tolerance=0.001).same


def test_few_digits_do_not_excuse_a_wrong_value(write):
    whole = write(corrections(by_hand()))
    assert not diff(key("float", rate=1.0625), whole).same
    halves = write(corrections(by_hand(0.5)))
    assert not diff(key(rate=0.5 + 2**-8, weight_format="Q8.8"), halves).same


def test_a_float_that_cancels_to_nearly_zero(tmp_path):
    samples = Samples([[0.1], [0.2], [0.3]], [1, 1, 0], ("no", "yes"))
    options = {"engine": "float", "init": [-1.5, 0], "max_passes": 1}
    trace = run(samples, **options).trace
    assert trace.to_numpy()[-1, 5] != 0
    (tmp_path / "t").write_text("pass,sample,w1\n1,1,0.1\n1,2,0.30000000000000000\n1,3,0\n")
    assert diff(trace, tmp_path / "t").same


@pytest.mark.parametrize("columns", ["pass sample w0 w1 w2", "w0 w1 w2"])
@pytest.mark.parametrize("rows", [list, corrections])
@pytest.mark.parametrize("start", [(1, 2, 3), (-9, 0, 1)])
def test_a_run_from_other_start_weights(write, start, rows, columns):
    path = write(rows(by_hand(start=start)), columns)
    assert diff(key(init=list(start)), path).same
    assert not diff(key(), path).same


def test_a_correction_too_fine_for_the_digits_written(write):
    rows = by_hand(rate=2**-10, start=(0.5, 0.5, 0.5))[:8]
    trace = key("float", rate=2**-10, init=[0.5] * 3, max_passes=2)
    result = diff(trace, write(rows, weight="{:.1f}".format))
    assert (result.same, result.agreed) == (True, 4)


def test_a_row_for_every_sample_and_unit(tmp_path):
    samples = Samples([[0, 0], [2, 0], [0, 2]], [0, 1, 2], ("a", "b", "c"))
    trace = run(samples, engine="fixed").trace
    changed = {tuple(row)[:3]: tuple(row)[5:8] for row in trace.to_numpy().tolist()}
    lines, weights = ["pass,sample,unit,w0,w1,w2"], {}
    for place in product([1, 2, 3, 4], [1, 2, 3], [1, 2, 3]):
        weights[place[2]] = changed.get(place, weights.get(place[2]))
        lines.append(",".join(map(str, (*place, *weights[place[2]]))))
    (tmp_path / "t").write_text("\n".join(lines))
    assert diff(trace, tmp_path / "t").same
    (tmp_path / "t").write_text("\n".join([*lines[:-1], "4,3,3,9,9,9"]))
    assert not diff(trace, tmp_path / "t").same


def test_a_correction_that_moves_none_of_the_weights_shown(write):
    samples = Samples([[0.3], [0.0]], [1, 0], ("no", "yes"))
    trace = run(samples, engine="float", max_passes=1).trace
    path = write([{"pass": 1, "sample": k, "w1": 5} for k in (1, 2)], "pass sample w1")
    assert diff(trace, path, weight_format="Q4.4").agreed == 2


def test_a_start_that_neither_table_states_is_named(write):
    rows, columns = by_hand(start=(0, 0, 1)), "pass sample corrected w0 w1 w2"
    short = write(corrections(rows), name="short")
    assert named(diff(short, write(rows, columns))) == {"weights"}


def test_two_bare_tables(write):
    rows, columns = by_hand(), "pass sample score corrected w0 w1 w2"
    full = write(rows, columns, name="full")
    assert diff(full, write(corrections(rows))).agreed == 7
    rows[1]["score"] += 1
    assert diff(full, write(rows, columns)).first_difference.field == "score"


@pytest.mark.parametrize("options", [{"weight_format": "Q8.0"}, {}])
@pytest.mark.parametrize("word", [bits(8), hexadecimal(8)])
def test_percent_b_and_percent_h(write, word, options):
    trace, rows = key(weight_format="Q8.0"), corrections(by_hand())
    assert diff(trace, write(rows, weight=word), **options).same
    rows[2]["w1"] = 16
    found = diff(trace, write(rows, weight=word), **options).first_difference
    assert found.values == ("-3", "16")


@pytest.mark.parametrize(
    ("word", "widths"), [(bits, (8, 12)), (hexadecimal, (8, 16)), (hexadecimal, (32, 32))]
)
def test_every_column_in_one_radix(write, word, widths):
    others = {"pass": word(8), "sample": word(8), "label": word(2), "score": word(widths[1])}
    path = write(by_hand(), "pass sample label score w0 w1 w2", word(widths[0]), **others)
    result = diff(key(), path, weight_format="Q8.0", input_format="Q3.0")
    assert (result.same, "score" in result.compared) == (True, True)


def test_binary_without_its_leading_zeros(write):
    def word(value):
        return f"{value % 256:b}"

    path = write(by_hand(), weight=word, **{"pass": word, "sample": word})
    assert diff(key(), path, weight_format="Q8.0").same


@pytest.mark.parametrize(("word", "radix"), [(hexadecimal(8), 16), ("{:02d}".format, 10)])
def test_a_doubtful_radix_is_asked_for(write, word, radix):
    trace = run("and", engine="fixed", weight_format="Q4.4", init=[0, 1, 2], max_passes=1).trace
    first = [{"pass": 1, "sample": 1, "w0": 0, "w1": 16, "w2": 32}]
    path = write(first, weight=word)
    with pytest.raises(InputError, match="Give `radix=16` or `radix=10`"):
        diff(trace, path, weight_format="Q4.4")
    assert diff(path, path, weight_format="Q4.4", radix=radix).same
    other = write(first, weight=hex, name="other")
    assert diff(path, other, weight_format="Q4.4", radix=radix).same


@pytest.mark.parametrize("word", [bits(8), hexadecimal(8)])
def test_words_of_no_known_format_are_not_read_as_decimal(write, word):
    with pytest.raises(InputError, match="Give their `weight_format`"):
        diff(key("float"), write(by_hand(), weight=word))


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize(
    "message",
    [
        "WARNING: tb.v:12: $readmemh(x.hex): Not enough words in the file, range [0:7].",
        "- tb.v:40: Verilog $finish",
        "tb.vhd:31:9:@40ns:(assertion warning): NUMERIC_STD.TO_INTEGER: metavalue detected",
        "Pass 1 done",
        "7 corrections in 5 passes",
        "pass sample w0 w1 w2",
    ],
)
def test_a_message_in_mid_table(write, message, separator):
    path = write(by_hand())
    lines = path.read_text().replace(" ", separator).splitlines()
    path.write_text("\n".join([*lines[:3], message, "-" * 20, *lines[3:]]))
    result = diff(key(), path)
    assert (result.same, named(result)) == (True, {"line 4"})


@pytest.mark.parametrize("row", ["1 2 1 1", "1 2 nan nan nan", "1 2 1 one 3"])
def test_a_damaged_row_is_no_message(write, row):
    path = write(by_hand())
    path.write_text(path.read_text().replace("1 2 1 1 3", row))
    with pytest.raises(InputError, match="line 3"):
        diff(key(), path)


def test_a_row_of_unknown_bits_is_a_difference(write):
    path = write(by_hand())
    path.write_text(path.read_text().replace("1 2 1 1 3", "1 2 xx xx xx"))
    found = diff(key(), path).first_difference
    assert (found.places[1], found.values[1]) == ("line 3", "unknown bits (xx)")


def test_an_option_with_nothing_to_act_on_is_named(write):
    notes = diff(key(), write(by_hand()), input_format="Q3.0", weights="a,b,c").notes
    assert [note.split()[0] for note in notes] == ["`input_format`", "`weights`"]
