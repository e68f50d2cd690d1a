"""Modules, their tables, and what a client submits."""

from django.core.files.uploadedfile import SimpleUploadedFile

from core.models import AuditEntry
from tests.service.bank import DDL, DEPOSIT, FEE, MODULE, answer, api_of, person, refusal, unzipped, work

TABLES, MIGRATIONS = "/api/modules/bank/tables/", "/api/modules/bank/migrations/"


def run(author, task):
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    work(task)
    return task


def test_a_module_is_changed_and_deleted_on_the_record(author, module):
    refusal(author.post("/api/modules/", MODULE), 409)
    refusal(author.patch("/api/modules/bank/", {"source_db": "mysql"}), 409)
    assert answer(author.patch("/api/modules/bank/", {"name": "Bank"}))["members"] == ["ada"]
    entry = AuditEntry.objects.get(action="module.changed")
    assert (entry.actor, entry.old, entry.new) == ("ada", {"name": "零售银行"}, {"name": "Bank"})

    assert author.delete("/api/modules/bank/").status_code == 204
    refusal(author.get("/api/modules/bank/"), 404)
    answer(author.post("/api/modules/", MODULE), 201)
    assert "no tables" in refusal(author.post(MIGRATIONS, {"sql": FEE}), 400)


def test_a_form_that_names_no_members_keeps_them(author, module):
    person("rui", "reviewer")
    changed = answer(author.put("/api/modules/bank/", MODULE | {"source_db": "PostgreSQL"}, format="multipart"))
    assert (changed["source_db"], sorted(changed["members"])) == ("postgres", ["ada", "rui"])


def test_tables_keep_their_raw_ddl(author, module):
    first = "CREATE TABLE card (id int PRIMARY KEY, /* 卡 */ account_id int REFERENCES account)"
    added = answer(author.post(TABLES, {"ddl": f"{first};\r\nCREATE TABLE branch (id int)"}), 201)["tables"]
    assert [(table["name"], table["parse_source"]) for table in added] == [("branch", "rule"), ("card", "rule")]
    assert added[1]["raw_ddl"].rstrip(";") == first
    refusal(author.post(TABLES, {"ddl": "SELECT 1"}), 400)
    assert answer(author.get(TABLES))["count"] == 3


def test_a_correction_drives_later_tasks_and_leaves_earlier_ones(author, module, submit):
    reader = "SELECT balance FROM account WHERE id = 1"
    earlier = submit(sql=reader, verify=False)
    [table] = answer(author.get(TABLES))["results"]
    table["parsed_schema"]["columns"][1]["type"] = "bigint"
    corrected = answer(author.put(f"{TABLES}{table['id']}/", table))
    assert (corrected["parse_source"], corrected["raw_ddl"]) == ("manual", table["raw_ddl"])
    assert "corrected by hand" in refusal(author.post(MIGRATIONS, {"sql": DDL + FEE}), 409)

    later = run(author, submit(sql=reader, budget=20))
    assert later.verdicts == {"verified": 1}
    assert "BigDecimal" not in mapper_of(later) and "BigDecimal" in mapper_of(run(author, earlier))


def mapper_of(task):
    return next(text for path, text in task.files("project").items() if path.endswith("AccountMapper.java"))


def test_a_bad_correction_changes_nothing(author, module):
    [table] = answer(author.get(TABLES))["results"]
    for change in ({"primary_key": ["missing"]}, {"colums": []}, {"columns": [{"name": "a", "type": "int); DROP"}]}):
        refusal(author.patch(f"{TABLES}{table['id']}/", {"parsed_schema": change}), 400)
    assert answer(author.get(TABLES))["results"] == [table]


def test_units_are_split_and_typed_from_their_text(author, module):
    units = [{"sql": DEPOSIT + FEE, "type": "SELECT"}, "SELECT id FROM account -- all", "DELETE FROM account; SELECT 1"]
    made = answer(author.post(MIGRATIONS, {"units": units}), 201)
    assert sorted(unit["kind"] for unit in made["units"]) == ["function", "procedure", *["statement"] * 3]


def test_no_statement_is_lost_beside_a_routine_or_other_statements(author, module):
    def kinds(**body):
        return sorted(unit["kind"] for unit in answer(author.post(MIGRATIONS, body, format="multipart"), 201)["units"])

    query, change = "SELECT id FROM account;", "UPDATE account SET balance = 0 WHERE id = 1;"
    assert kinds(sql=f"{query}{FEE}{change} SELECT fee(1)") == ["function", "statement", "statement"]
    assert change not in "".join(script.text for script in module.tasks.get().read_sources()[0])
    assert kinds(sql=change, files=SimpleUploadedFile("a.sql", query.encode())) == ["statement", "statement"]
    answer(author.post(TABLES, {"ddl": f"CREATE TABLE card (id int);{FEE}"}), 201)
    assert kinds(files=SimpleUploadedFile("a.sql", query.encode())) == ["function", "statement"]


def test_files_are_read_as_the_command_line_reads_them(author, module):
    saved = DEPOSIT.replace("\n", "\r\n").encode("utf_16")
    body = {"files": [SimpleUploadedFile("存款.sql", saved), SimpleUploadedFile("存款.sql", FEE.encode("utf_8_sig"))]}
    made = answer(author.post(MIGRATIONS, body, format="multipart"), 201)
    assert {unit["id"] for unit in made["units"]} == {"deposit", "fee"}
    assert "存入" in "".join(script.text for script in module.tasks.get().read_sources()[0])


def test_a_bad_submission_says_why(author, module):
    assert "Give sql" in refusal(author.post(MIGRATIONS, {}), 400)
    assert "no such field" in refusal(author.post(MIGRATIONS, {"sql": FEE, "case": []}), 400)
    assert "no SQL statement" in refusal(author.post(MIGRATIONS, {"sql": "-- nothing"}), 400)
    assert "routine" in refusal(author.post(MIGRATIONS, {"sql": FEE, "cases": [{"name": "a"}]}), 400)
    assert "source_db is mysql" in refusal(author.post(MIGRATIONS, {"sql": "DELIMITER //"}), 400)
    assert not module.tasks.exists()


def test_tasks_are_filtered_and_softly_deleted(author, submit):
    first, second = submit(sql=FEE), submit(sql=DEPOSIT)
    answer(author.post(f"/api/tasks/{second.pk}/start/"), 202)

    def listed(query=""):
        return [task["id"] for task in answer(author.get(f"/api/tasks/?{query}"))["results"]]

    assert listed() == listed("module=bank&status=created&status=queued") == [second.pk, first.pk]
    assert listed("status=created") == listed("search=fee") == listed("page_size=1&page=2") == [first.pk]
    assert author.delete(f"/api/tasks/{second.pk}/").status_code == 204
    assert listed() == [first.pk]
    work(second)
    assert second.deleted_at and second.status == "cancelled" and not second.log.exists()


def test_a_module_downloads_as_one_project_of_its_accepted_tasks(author, submit):
    texts = DEPOSIT, "SELECT balance FROM account WHERE id = 1"
    for text in texts:
        assert run(author, submit(sql=text, verify=False)).status == "completed"
    submit(sql=FEE)
    files = unzipped(author.get("/api/modules/bank/download/"))
    [mapper] = [text for path, text in files.items() if path.endswith("Mapper.xml")]
    assert "<update" in mapper and "<select" in mapper
    assert files["MERGED.md"].count("| compiled |") == 2
    assert not any(" fee(" in text for text in files.values())


def test_a_creator_who_names_a_colleague_stays_a_member(author, module, admin):
    assert sorted(answer(author.patch("/api/modules/bank/", {"members": ["root"]}))["members"]) == ["ada", "root"]
    assert answer(api_of(admin).patch("/api/modules/bank/", {"members": []}))["members"] == []


def test_ddl_that_renames_a_table_or_adds_a_trigger_is_on_the_record(author, module):
    def recorded(ddl):
        answer(author.post(TABLES, {"ddl": ddl}), 201)
        return AuditEntry.objects.filter(action="module.tables_added").latest("pk")

    assert recorded("CREATE TRIGGER quiet BEFORE UPDATE ON account EXECUTE FUNCTION hush()").new
    name = str(module.tables.get())
    renaming = recorded("ALTER TABLE account RENAME TO purse")
    assert renaming.old[name]["columns"] and renaming.new[name] is None


def test_what_is_left_out_may_be_null_and_any_script_may_be_a_file(author, module):
    answer(author.post(MIGRATIONS, {"sql": "", "units": [FEE], "seed": None, "cases": None, "verify": None}), 201)
    assert module.tasks.get().options["verify"] is True
    seed = "INSERT INTO account VALUES (1, 2); -- café"
    files = {
        "sql": SimpleUploadedFile("a.sql", FEE.encode()),
        "seed": SimpleUploadedFile("b.sql", seed.encode("cp1252")),
    }
    made = answer(author.post(MIGRATIONS, files | {"encoding": "cp1252"}, format="multipart"), 201)
    assert [script.text for script in module.tasks.get(pk=made["id"]).read_sources()[0][1:]] == [FEE, seed]
