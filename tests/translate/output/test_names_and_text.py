import pytest

from engine.ir.words import bare_name, bare_routine_name, has_word
from engine.java import names
from engine.java.text import javadoc, line_comment, string_literal


@pytest.mark.parametrize(
    ("source", "java"),
    [
        ("acct_no", "acctNo"),
        ("CUSTOMER_ID", "customerId"),
        ("userName", "userName"),
        ("class", "classValue"),
        ("hash_code", "hashCodeValue"),
        ("2nd line", "value2ndLine"),
        ("账户余额", "账户余额"),
        ("../etc/passwd", "etcPasswd"),
        ("%", "value"),
    ],
)
def test_any_sql_name_becomes_a_java_name(source, java):
    assert names.camel(source) == java


@pytest.mark.parametrize(
    ("source", "bare"),
    [
        ("v_balance", "balance"),
        ("p_paid_out", "paid_out"),
        ("amount_in", "amount"),
        ("pAmount", "Amount"),
        ("v_1", "v_1"),
    ],
)
def test_one_affix_comes_off_a_variable(source, bare):
    assert bare_name(source) == bare


def test_a_prefix_comes_off_a_routine():
    assert [bare_routine_name(name) for name in ("sp_transfer", "fn_fee", "post_entry")] == [
        "transfer",
        "fee",
        "post_entry",
    ]


def test_columns_are_matched_by_word():
    assert has_word("loginPassword", "password")
    assert has_word("is_delete", "isDelete")
    assert not has_word("conversion", "version")


def test_rivals_both_take_their_longer_name():
    wanted = {"a": ["find", "find by id"], "b": ["find", "find by name"], "c": ["insert", "insert all"]}
    assert names.distinct(wanted, names.camel) == {"a": "findById", "b": "findByName", "c": "insert"}


def test_classes_differ_by_more_than_case():
    assert names.distinct({1: ["ab c"], 2: ["a bc"]}, names.pascal) == {1: "AbC", 2: "OtherABc"}


def test_a_string_keeps_its_text_and_shows_what_is_unseen():
    assert string_literal('说 "a"\\u000a\n\u202e') == '"说 \\"a\\"\\\\u000a\\n\\u202e"'


def test_a_comment_cannot_become_code():
    assert line_comment("C:\\users\nSystem.exit(1);") == ["// C:\\\\users", "// System.exit(1);"]
    assert javadoc("a */ <b> @deprecated") == ["/** a *&#47; &lt;b&gt; &#64;deprecated */"]
