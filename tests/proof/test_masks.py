"""A mask excuses only what the original itself varies in."""

import pytest

from engine.proof.compare import differences, in_same_order
from engine.proof.draws import misused_draws
from engine.proof.likeness import Leeway, is_alike
from engine.proof.masks import Unsteady, mask, repeats_keys_alike
from engine.proof.results import VARIES

EARLY, BETWEEN, LATE = (f"2025-01-31 09:30:0{second}.123456" for second in (1, 2, 3))
KEYS = [f"{digit * 8}-9c0b-4ef8-bb6d-6bb9bd380a11" for digit in "abcd"]
# Two of MySQL's, made a moment apart, and one of Java's.
TIMED, RANDOM = [f"c63a{time}01e311f2a57f0242ac110002" for time in ("d1d2", "f661")], "68af6f2a63914945b6a1ea91176b5512"


def swapped(key):
    return key[12:16] + key[8:12] + key[:8] + key[16:]


@pytest.mark.parametrize(
    ("samples", "alike", "unlike"),
    [
        ([EARLY, LATE], BETWEEN, [None, "2025-02-01 09:30:02.123456", "2025-01-31 09:30:02", "2025-01-31", "soon"]),
        (KEYS[:2], KEYS[2], [None, "", KEYS[2].replace("-", "")]),
        ([rf"\x{key}" for key in TIMED], rf"\x{RANDOM}", [RANDOM, rf"\x{RANDOM[:-2]}", rf"\x{swapped(RANDOM)}"]),
        ([swapped(key) for key in TIMED], swapped(RANDOM), [RANDOM, "0" * 32]),
        ([f"N{key.upper()}" for key in TIMED], f"N{RANDOM.upper()}", [f"N{RANDOM}", f"M{RANDOM.upper()}"]),
        ([f"Paid 5 at {EARLY}", f"Paid 5 at {LATE}"], f"Paid 5 at {BETWEEN}", [f"Paid 6 at {BETWEEN}", BETWEEN]),
        (["TX48213", "TX907"], "TX1", ["XT48213", "TXabc"]),
        (["9f86d0", "e3b0c4"], "2c26b4", ["2c26b46b"]),
        (["100.01", "100.03", "100.04"], "100.02", ["200.02", "many"]),
        (["5", "5"], "5", ["6", None]),
    ],
)
def test_a_masked_value_must_be_of_the_same_kind(samples, alike, unlike):
    assert is_alike(samples, alike, Leeway.CLOCK)
    assert [value for value in unlike if is_alike(samples, value, Leeway.CLOCK)] == []


def test_a_random_number_may_lie_outside_the_samples():
    assert is_alike(["3", "4", "2"], "6", Leeway.CHANCE)
    assert not is_alike(["3", "4", "2"], "6", Leeway.NONE)


def test_a_number_that_keeps_rising_follows_the_clock_unless_the_server_counts_it():
    assert not is_alike(["100.1", "100.2", "100.4"], "3700.3", Leeway.CHANCE)
    assert is_alike(["100", "101", "102"], "3700", Leeway.COUNTERS)


def logged(*rows):
    return {"tables": {"log": {"removed": [], "added": [list(row) for row in rows]}}}


RUNS = [logged((EARLY, "a", "1"), (None, "b", "2")), logged((None, "b", "2"), (LATE, "a", "1"))]


def found(runs, java, ordered=()):
    return differences(runs[0], in_same_order(runs[0], mask(runs, java, ordered, {}, Leeway.CLOCK).java, ordered))


def test_only_the_cell_that_varies_is_masked():
    java = logged((None, "b", "2"), (BETWEEN, "a", "1"))
    masking = mask(RUNS, java, [], {"log": ["made_at", "who", "n"]}, Leeway.CLOCK)
    assert masking.places == ["log.made_at"]
    assert masking.steady == logged((VARIES, "a", "1"), (None, "b", "2"))
    assert found(RUNS, java) == []


@pytest.mark.parametrize(
    "rows",
    [
        [(BETWEEN, "a", "1")],
        [(None, "b", "2")],
        [(BETWEEN, "a", "1"), (BETWEEN, "a", "1"), (None, "b", "2")],
        [(BETWEEN, "a", "1"), (BETWEEN, "b", "2")],
        [(BETWEEN, "a", "2"), (None, "b", "1")],
        [(None, "a", "1"), (None, "b", "2")],
    ],
)
def test_a_missing_extra_or_wrong_row_is_never_hidden(rows):
    assert found(RUNS, logged(*rows))


def test_a_difference_in_one_row_names_its_column():
    said = differences(logged(("a", "1"), ("b", "2")), logged(("a", "1"), ("b", "3")), columns={"log": ["who", "n"]})
    assert said == ['Table log: n of the added row is "2" in the original and "3" in the Java.']


def test_random_keys_do_not_mask_the_columns_that_they_sort():
    runs = [logged((KEYS[0], "a"), (KEYS[1], "b")), logged((KEYS[2], "b"), (KEYS[3], "a"))]
    assert found(runs, logged((KEYS[1], "a"), (KEYS[0], "b"))) == []
    assert found(runs, logged((KEYS[1], "a"), (KEYS[0], "a")))


def test_a_key_that_is_returned_and_stored_must_be_one_value():
    runs = [logged((key,)) | {"returns": key} for key in KEYS[:2]]
    assert repeats_keys_alike(runs, logged((KEYS[2],)) | {"returns": KEYS[2]})
    assert not repeats_keys_alike(runs, logged((KEYS[2],)) | {"returns": KEYS[3]})


def test_the_java_must_draw_anew_and_use_what_it_drew():
    def misused(runs, java_runs):
        outcomes = ([logged((stored,)) | {"returns": given} for given, stored in each] for each in (runs, java_runs))
        return " ".join(misused_draws(*outcomes, {"log": ["pin"]}))

    drawn = ["11", "77", "44"]
    assert misused(drawn, ["22", "99"]) == ""
    assert "log.pin a new value in each run" in misused(drawn, ["22", "22"])
    assert "the result and log.pin the same value" in misused(drawn, ["23", "98"])
    assert misused([*drawn, "11"], ["23", "23"]) == ""


def test_runs_with_other_rows_give_nothing_to_compare_with():
    with pytest.raises(Unsteady):
        found([logged(("a",)), logged(("a",), ("b",))], logged())


@pytest.mark.parametrize("moments", [[None] * 3, [EARLY, LATE, BETWEEN]], ids=["steady", "masked"])
def test_row_order_counts_only_where_the_query_asks_for_one(moments):
    first, second, java = ({"result_sets": [[["a", moment], ["b", moment], ["b", moment]]]} for moment in moments)
    rows = java["result_sets"][0]
    rows.reverse()
    assert found([first, second], java, [False]) == []
    assert found([first, second], java, [True])
    rows[0][0] = "a"
    assert found([first, second], java, [False])
    del rows[0]
    assert found([first, second], java, [False])
