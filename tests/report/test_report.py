import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from engine.findings import Finding
from engine.gates.review import review
from engine.options import Options
from engine.proof.cases import Case, read_cases
from engine.proof.results import CaseResult, Cost, Coverage, Missed, Proof, UnitProof
from engine.report.advice import Advice
from engine.report.build import build_report
from engine.report.model import Report
from engine.report.outcomes import side_by_side
from engine.report.render import render
from engine.translation import LiteralChoice
from tests.gates.project import PAY_JAVA, PAY_SQL, SERVICE, XML, project
from tests.warm import warm_jvm

AGREES = CaseResult(name="small", args={"amount": 1}, status="agrees", source={"returns": "0"}, java={"returns": "0"})
DIFFERS = CaseResult(name="large", status="differs", source={"returns": "1"}, java={}, differences=["No result."])


@pytest.fixture(scope="module")
def report_of():
    with warm_jvm() as jvm:

        def build(made, proof=None, **choices):
            gates, compilation = review(made.module, made.manifest, made.files), jvm.compile(made.files)
            options = Options(dialect="mysql", package="bank")
            return build_report(made.module, options, made.manifest, made.files, gates, compilation, proof, **choices)

        yield build


def by_id(report):
    return {unit.id: unit for unit in report.units}


def finding(severity, message):
    return Finding(code="test", severity=severity, message=message, file="bank.sql", line=3)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def pages(report):
    files = render(report)
    markdown = MarkdownIt().enable(["table", "strikethrough"]).render(files["report.md"])
    return Page(files["report.html"]), Page(markdown)


def test_json_follows_the_contract(report_of):
    report = report_of(project(), Proof(units={"fee": UnitProof(cases=[AGREES])}))
    text = render(report)["report.json"]
    data = json.loads(text)
    assert (data["format"], data["status"]) == (1, "needs_review")
    fee = data["units"][0]
    expected = {"name": "fee", "kind": "function", "verdict": "partial", "coverage": None, "depends_on": []}
    expected |= {"schema": None, "file": "bank.sql", "line": 3, "java_method": "fee"}
    assert {key: fee[key] for key in expected} == expected
    assert [(case["name"], case["source"], case["java"]) for case in fee["cases"]] == [
        ("small", {"returns": "0"}, {"returns": "0"})
    ]
    assert [unit["verdict"] for unit in data["units"][1:]] == ["compiled"] * 4 + ["kept"]
    assert data["scripts"] == [{"name": "bank.sql", "encoding": "utf_8", "lines": 8}]
    assert (data["compile"], data["expressions"]) == ({"ok": True, "errors": []}, {"java": 2, "database": 1})
    assert Report.model_validate_json(text) == report


def test_generated_cases_are_counted_and_the_smallest_difference_is_shown_and_saved(report_of):
    made_up = {"origin": "generated", "rows": {"account": [{"id": 1}, {"id": 2}]}}
    smallest = DIFFERS.model_copy(update=made_up | {"name": "smallest", "rows": {"account": [{"id": 4711}]}})
    cases = [AGREES.model_copy(update=made_up | {"masked": ["log.at"]}), DIFFERS.model_copy(update=made_up), smallest]
    smallest.source = {"tables": {"account": {"removed": [], "added": [["4712"]]}}}
    coverage = Coverage(points=4, missed=[Missed(line=3, kind="query", text="SELECT rate")])
    cost = Cost(round_trips=3, most_round_trips=9, original_ms=1, java_ms=2)
    made = project()
    made.unit("fee").features.append("query-in-loop")
    proofs = {"fee": UnitProof(cases=cases, coverage=coverage, cost=cost)}
    report = report_of(made, Proof(units=proofs | {"pay": UnitProof(cases=[AGREES], coverage=coverage)}))
    assert (by_id(report)["pay"].coverage, by_id(report)["fee"].missed) == (0.75, [])
    fee = by_id(report)["fee"]
    assert ([case.name for case in fee.cases], fee.agreeing, fee.coverage) == (["large", "smallest"], 1, None)
    assert [(case.name, case.rows) for case in read_cases(render(report)["differences.json"])] == [
        ("smallest", smallest.rows)
    ]
    for page in pages(report):
        for words in ("id = 4711", "SELECT rate", "never found a row", "log.at", "3 round trips", "took 9 round trips"):
            assert words in page.text
        assert "balance = 4712" in page.text


def test_a_unit_that_runs_a_mismatch_is_not_verified(report_of):
    made, agreeing = project(), UnitProof(cases=[AGREES], coverage=Coverage(points=1))
    made.unit("total_fees").calls = ["fee", "month_end"]
    proofs = dict.fromkeys(["pay", "total_fees", "month_end"], agreeing) | {"fee": UnitProof(cases=[DIFFERS])}
    made.unit("pay").calls = []
    units = by_id(report_of(made, Proof(units=proofs)))
    assert [units[name].verdict for name in proofs] == ["verified", "partial", "partial", "mismatch"]
    assert "it runs fee" in units["month_end"].reason


def test_no_verify_completes_and_still_lists_the_supplied_cases(report_of):
    report = report_of(project(), verify=False, cases=[Case(name="one", routine="pay", args={"amount": 1})])
    assert (report.status, by_id(report)["pay"].verdict) == ("completed", "compiled")
    assert [(case.name, case.status, case.java) for case in by_id(report)["pay"].cases] == [("one", "not_run", None)]


def test_a_review_finding_on_a_unit_or_the_module_blocks_completion(report_of):
    on_unit, on_module = project(), project()
    on_unit.unit("pay").findings = on_module.module.findings = [finding("review", "Look.")]
    assert report_of(on_unit, verify=False).status == report_of(on_module, verify=False).status == "needs_review"


def test_with_several_databases_it_says_which_one_to_connect_to(report_of):
    tables = "\nUSE shop;\nCREATE TABLE log (n INT);\nUSE audit;\nCREATE TABLE log (n INT);"
    [said] = report_of(project(more_script=tables), verify=False).findings
    assert (said.code, said.severity) == ("main-database", "info")
    assert "must name the database shop" in said.message


def test_a_unit_shows_its_own_methods_statements_and_risks(report_of):
    rule = {"rule_id": 1, "name": "Commits", "pattern": "", "confidence": 1, "advice": "Mind it.", "units": ["pay"]}
    rules = [rule | {"feature": "transaction", "risk": "high"}, rule | {"feature": "write", "risk": "low"}]
    units = by_id(report_of(project(), advice=Advice(rules=rules)))
    assert [(listing.line, listing.text.split("\n")[0]) for listing in units["total_fees"].listings] == [
        (24, "public long totalFees() {"),
        (28, "private long sum() {"),
        (7, '<select id="sumFees" resultType="long">'),
    ]
    assert [listing.text for listing in units["month_end"].listings] == [
        "public long monthEnd() {\n    return totalFees();\n}"
    ]
    assert [(risk.feature, risk.level) for risk in units["pay"].risks] == [("transaction", "high"), ("write", "low")]
    assert [(each.code, each.severity) for each in units["pay"].findings] == [("high-risk-rule", "review")]


def test_a_refused_unit_is_manual_although_its_cases_agree(report_of):
    made = project().edit(XML, PAY_SQL, "CALL pay(#{amount})")
    report = report_of(made, Proof(units={"pay": UnitProof(cases=[AGREES])}), edited=[XML])
    assert [(item.kind, item.units) for item in report.attention] == [("manual", ["pay"])]
    assert by_id(report)["pay"].reason.startswith(f"{XML}:4: BankMapper.debit calls the original pay")
    assert [file.path for file in report.files if file.edited] == [XML]


def test_no_unit_of_a_project_with_an_error_counts_as_compiled(report_of):
    report = report_of(project().edit(SERVICE, PAY_JAVA, "mapper.debit(amout);"), verify=False)
    assert report.verdict_counts == {"manual": 5, "kept": 1}
    assert by_id(report)["pay"].reason.startswith(f"{SERVICE}:21: cannot find symbol")
    assert by_id(report)["fee"].reason.startswith(f"The project does not compile: {SERVICE}:21")
    assert sorted(len(item.units) for item in report.attention) == [1, 4]
    for page in pages(report):
        assert "cannot find symbol" in page.text
        assert "The project compiles" not in page.text


def test_the_most_urgent_comes_first(report_of):
    made = project()
    made.manifest.findings = [finding("info", "Fine."), finding("warning", "Odd.")]
    made.unit("fee").findings = [finding("review", "Look.")]
    made.unit("pay").reason = "Not translated."
    proof = Proof(units={"tax": UnitProof(source_broken="No table."), "month_end": UnitProof(cases=[DIFFERS])})
    report = report_of(made, proof)
    messages = ['Case "large" differs. No result.', "Not translated.", "No table.", "Look.", "Odd."]
    assert [item.message for item in report.attention] == messages
    for page in pages(report):
        places = [page.text.index(message) for message in messages]
        assert places == sorted(places)
        assert "66.6% of the procedural expressions run in Java" in page.text


@pytest.mark.parametrize(
    "text",
    [
        "余额 <script>alert(1)</script> &lt; \"'><img src=x>",
        "a | b \\| `c` ``` ~~d~~ *e* _f_ g_h __i__ [j](k) ![l](m) {{ 7 * 7 }} #",
        "1. first",
        "- item",
    ],
)
def test_users_text_stays_text(report_of, text):
    def drawn(words):
        made = project()
        unit = made.unit("tax")
        unit.id = unit.name = unit.signature = unit.file = words
        unit.source = f"SELECT '{words}'\n```\n</pre>"
        unit.depends_on = unit.tables_read = [words]
        unit.findings = [Finding(code="x", severity="review", message=f"{words}\n\n# {words}", file=words)]
        unit.literals = [LiteralChoice(name=words, text=words, role="constant", why=words)]
        made.edit(SERVICE, "return amount / 5;", f"return amount / 5; // {words}")
        failed = {"error": {"sqlstate": "45000", "message": f"={words}"}}
        case = CaseResult(name=words, args={words: 1}, status="differs", source=failed, java={}, differences=[words])
        return pages(report_of(made, Proof(units={words: UnitProof(cases=[case])})))

    for page, plain in zip(drawn(text), drawn("harmless"), strict=True):
        quoted = json.dumps(f"={text}", ensure_ascii=False)
        assert page.text == plain.text.replace('"=harmless"', quoted).replace("harmless", text)
        assert [tag for tag, _ in page.tags if tag != "span"] == [tag for tag, _ in plain.tags if tag != "span"]


def test_the_page_asks_for_nothing_and_its_links_lead_somewhere(report_of):
    report = report_of(project(), Proof(units={"fee": UnitProof(cases=[DIFFERS])}))
    page, _ = pages(report)
    targets = {f"#{attributes['id']}" for _, attributes in page.tags if "id" in attributes}
    links = {attributes[key] for _, attributes in page.tags for key in ("href", "src") if key in attributes}
    assert links - targets == {"data:,"}
    assert "url(" not in page.text
    assert "@import" not in page.text


def test_a_long_difference_keeps_the_rows_that_differ():
    rows = [[str(number), None] for number in range(100)]
    source, java = {"result_sets": [rows], "out": {"n": "1"}}, {"result_sets": [[*rows, rows[0]]], "out": {"n": "1"}}
    ends, out, result_set = side_by_side(CaseResult(name="x", status="differs", source=source, java=java))
    assert (ends.differs, out.differs, result_set.differs) == (False, False, True)
    assert [line.cells for line in result_set.java.lines if line.marked] == [("0", "NULL")]
    assert (result_set.source.left_out, result_set.java.left_out) == (80, 81)


def test_the_cell_that_differs_is_marked():
    def outcome(*rows):
        return {"tables": {"account": {"removed": [], "added": list(rows)}}}

    source, java = outcome(["9", "a", None], ["10", "b", "1.85"]), outcome(["10", "b", "1.85"], ["9", "a", "NULL"])
    _, added = side_by_side(CaseResult(name="x", status="differs", source=source, java=java))
    assert [(line.cells, line.marked) for line in added.java.lines] == [
        (("9", '"a"', '"NULL"'), {2}),
        (("10", '"b"', "1.85"), set()),
    ]
