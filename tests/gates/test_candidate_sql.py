"""The gates on a rewritten project's SQL."""

import pytest

from tests.gates.candidates import MAPPER, ROUTINES, SERVICE, XML, Candidate

LOCK = "SELECT balance FROM account WHERE id = #{id} AND status = 'active' FOR UPDATE"
DEBIT = "UPDATE account SET balance = balance - #{amount} "
ACTIVE, RANGE = "a.status = 'active'", "a.balance >= 100 AND a.balance &lt;= 900"
ORDER = "ORDER BY a.balance DESC, a.id"
CLEAR = """
CREATE PROCEDURE reset(IN p_id bigint)
BEGIN
  UPDATE account SET balance = 0;
  UPDATE account SET status = 'new' WHERE id = p_id;
END$$
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ACTIVE, "'active' = a.status"),
        (ACTIVE, "a.status IN ('active')"),
        (ACTIVE, "NOT (`a`.`STATUS` != 'active')"),
        (RANGE, "balance BETWEEN 100.0 AND 900"),
        (RANGE, "NOT (100 > a.balance OR a.balance > 900)"),
        ("c.tier &lt;> 'staff'", "tier NOT IN ('staff')"),
        (f"\n        WHERE {ACTIVE} AND", f" AND {ACTIVE} WHERE"),
        ("JOIN customer c ON c.id = a.customer_id\n        WHERE", ", customer c WHERE a.customer_id = c.id AND"),
        (ORDER, "ORDER BY 2 DESC, a.id ASC, a.opened_on"),
        ("LIMIT 5", "LIMIT 0, 5"),
    ],
)
def test_an_equivalent_form_is_kept(old, new):
    assert Candidate().replace(old, new, XML).findings() == []


def test_aliases_fragments_and_where_elements_change_nothing():
    sql = """SELECT acct.id, acct.balance AS balance, opened_on FROM account acct
        JOIN customer ON customer.id = customer_id
        <where>AND <include refid="rich"/> AND opened_on > #{since}</where> ORDER BY balance DESC, acct.id LIMIT 5"""
    fragment = "<sql id=\"rich\">acct.status = 'active' AND balance BETWEEN 100 AND 900 AND tier != 'staff'</sql>"
    assert Candidate().statement("SELECT a.id", sql).add(XML, fragment).findings() == []


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (f"{ACTIVE} AND", f"/* {ACTIVE} AND */", "lost-condition"),
        (ACTIVE, "c.status = 'active'", "lost-condition"),
        (ACTIVE, f"({ACTIVE} OR a.id = 1)", "lost-condition"),
        (f"{ACTIVE} AND", f'<if test="since != null">{ACTIVE} AND</if>', "lost-condition"),
        (ORDER, f'<if test="since == null">OR 1 = 1</if> {ORDER}', "lost-condition"),
        (ACTIVE, "EXISTS (SELECT 1 FROM account WHERE status = 'active')", "lost-condition"),
        ("a.balance >= 100", "a.balance > 100", "lost-condition"),
        (f"JOIN customer c ON c.id = a.customer_id\n        WHERE {ACTIVE} AND",
         f"LEFT JOIN customer c ON c.id = a.customer_id AND {ACTIVE} WHERE", "lost-condition"),
        (ORDER, "ORDER BY a.balance, a.id", "lost-order"),
        (ORDER, "ORDER BY a.balance DESC", "lost-order"),
        ("LIMIT 5", "<!-- LIMIT 5 -->", "lost-limit"),
        ("LIMIT 5", "LIMIT 100", "lost-limit"),
    ],
)  # fmt: skip
def test_a_lost_clause_is_refused(old, new, code):
    candidate = Candidate().replace(old, new, XML)
    result = candidate.review()
    assert list(result.units) == ["list_rich"]
    assert {each.code for each in result.units["list_rich"]} == {code}
    assert 'id="listActiveByOpenedOn"' in candidate.line(result.units["list_rich"][0])


@pytest.mark.parametrize("lock", ["-- FOR UPDATE\n", "FOR SHARE", "FOR UPDATE SKIP LOCKED"])
def test_a_lost_lock_is_laid_on_the_unit_and_its_callers(lock):
    result = Candidate().replace("FOR UPDATE", lock, XML).review()
    assert list(result.units) == ["debit", "charge"]
    assert "lacks the original's FOR UPDATE on account" in result.reasons["charge"]


def test_a_lock_needs_its_transaction():
    candidate = Candidate().replace("@Transactional\npublic void debit", "public void debit")
    assert candidate.codes() == {"lost-lock"}
    assert candidate.replace("@Service", "@Service @Transactional").findings() == []


@pytest.mark.parametrize("call", ["", "accountMapper.decoy(id);"])
def test_another_statement_does_not_cover_for_the_one_that_works(call):
    candidate = Candidate().replace("FOR UPDATE", "", XML).add(XML, f'<select id="decoy">{LOCK}</select>')
    candidate.replace("BigDecimal balance =", f"{call} BigDecimal balance =", SERVICE)
    assert candidate.codes() == {"lost-lock"}


@pytest.mark.parametrize(("sql", "codes"), [(LOCK, set()), (LOCK.replace("FOR UPDATE", ""), {"lost-lock"})])
def test_sql_in_an_annotation_is_judged_too(sql, codes):
    candidate = Candidate().replace('id="lockActiveBalanceById"', 'id="unused"')
    assert candidate.replace("BigDecimal lockA", f'@Select("{sql}") BigDecimal lockA', MAPPER).codes() == codes


def test_a_manual_unit_is_held_to_its_source():
    assert Candidate(manual=["debit", "list_rich"]).findings() == []
    assert Candidate(manual=["debit"]).replace("AND status = 'active' FOR UPDATE", "").codes() == {
        "lost-condition",
        "lost-lock",
    }


@pytest.mark.parametrize(
    "where",
    [
        "",
        "WHERE 1=1",
        "WHERE id > 0",
        "WHERE id = id",
        "WHERE id != #{id}",
        "WHERE #{id} IS NULL OR id = #{id}",
        "WHERE id = COALESCE(#{id}, id)",
        "WHERE IF(#{id} IS NULL, TRUE, id = #{id})",
        '<where><if test="id != null">AND id = #{id}</if></where>',
        "WHERE status = 'active' <if test=\"id != null\">AND id = #{id}</if>",
        '<where><choose><when test="id != null">id = #{id}</when></choose></where>',
        '<where><foreach collection="ids" item="id" open="id IN (" separator="," close=")">#{id}</foreach></where>',
        "WHERE id = #{id}; DELETE FROM customer",
        "WHERE id = #{id}; TRUNCATE TABLE customer",
    ],
)
def test_an_unbounded_write_is_refused(where):
    result = Candidate().statement("UPDATE account", DEBIT + where).review()
    assert {unit: found[0].code for unit, found in result.units.items()} == dict.fromkeys(
        ["debit", "charge"], "unbounded-write"
    )


@pytest.mark.parametrize(
    "sql",
    [
        DEBIT + '<where>id = #{id} <if test="amount != null">AND 1 = 1</if></where>',
        DEBIT + 'WHERE id IN <foreach collection="ids" item="id" open="(" separator="," close=")">#{id}</foreach>',
        DEBIT + 'WHERE <choose><when test="id != null">id = #{id}</when><otherwise>1 = 0</otherwise></choose>',
        'UPDATE account <set><if test="amount != null">balance = balance - #{amount},</if></set> WHERE id = #{id}',
    ],
)
def test_a_bounded_write_passes(sql):
    assert Candidate().statement("UPDATE account", sql).findings() == []


@pytest.mark.parametrize("manual", [[], ["reset"]])
def test_the_originals_whole_table_write_excuses_itself_alone(manual):
    candidate = Candidate(CLEAR, manual).replace("SET balance = 0", "a SET a.balance = 0")
    assert candidate.findings() == []
    assert candidate.statement("UPDATE account SET status", "UPDATE account SET status = 'new'").codes() == {
        "unbounded-write"
    }


@pytest.mark.parametrize(
    ("order", "codes"),
    [
        ("<choose><when test='byId'>id</when><otherwise>balance DESC</otherwise></choose>", set()),
        ("id /* ORDER BY ${sort} */", set()),
        ("${sort}", {"dynamic-sort"}),
        ("id ${direction}", {"dynamic-sort"}),
        ("id, #{sort}", {"dynamic-sort"}),
    ],
)
def test_a_sort_needs_a_whitelist(order, codes):
    candidate = Candidate().replace("FOR UPDATE", f"ORDER BY {order} FOR UPDATE", XML)
    assert candidate.codes() & {"dynamic-sort"} == codes
    assert candidate.review().passed == (not codes)


def test_sql_that_cannot_be_read_is_refused():
    assert Candidate().statement("UPDATE account", DEBIT + "WHERE (id = #{id}").codes() == {"unreadable-sql"}
    provider = "@DeleteProvider(Sweeper.class) int sweep();"
    assert Candidate().add(MAPPER, provider).codes() == {"unreadable-sql"}


def test_a_lock_lost_from_one_of_two_like_statements_is_seen():
    second = "SELECT customer_id INTO v_balance FROM account WHERE id = p_id AND status = 'active' FOR UPDATE;\n"
    candidate = Candidate(ROUTINES.replace("  IF v_balance", second + "SELECT id FROM account;\nIF v_balance"))
    assert candidate.statement("SELECT customer_id", "SELECT customer_id FROM account WHERE id = #{id}").codes() == {
        "lost-condition",
        "lost-lock",
    }
