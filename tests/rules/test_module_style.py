import pytest

from core.models import AuditEntry
from engine.java.style import Style
from modules.models import BusinessModule
from tasks.models import MigrationTask
from tasks.request import Request
from tests.rules.samples import DDL, HOUSE
from tests.service.bank import MODULE, answer, api_of, person, refusal, unzipped, work

WITHDRAW = """
CREATE PROCEDURE withdraw(p_id integer, p_amount numeric, OUT p_left numeric, OUT p_note text) LANGUAGE plpgsql AS $$
BEGIN
    IF p_amount <= 0 THEN
        RAISE EXCEPTION 'not an amount' USING ERRCODE = '22023';
    END IF;
    UPDATE account SET balance = balance - p_amount WHERE id = p_id RETURNING balance INTO p_left;
    p_note := 'paid';
END $$;
"""


@pytest.fixture
def author(service):
    api = api_of(person("ada", "client", None))
    answer(api.post("/api/modules/", MODULE | {"style": HOUSE}), 201)
    answer(api.post("/api/modules/bank/tables/", {"ddl": DDL}), 201)
    return api


def test_a_task_is_proved_in_the_style_that_its_module_had(author):
    task = MigrationTask.objects.get(
        pk=answer(author.post("/api/modules/bank/migrations/", {"sql": WITHDRAW, "budget": 30}), 201)["id"]
    )
    answer(author.patch("/api/modules/bank/", {"style": {"service_suffix": "Facade"}}))
    answer(author.post(f"/api/tasks/{task.pk}/start/"), 202)
    work(task)

    [unit] = answer(author.get(f"/api/tasks/{task.pk}/report/"))["units"]
    assert (task.status, unit["verdict"], unit["coverage"]) == ("completed", "verified", 1.0)
    files = {
        path.partition("src/")[2]: text
        for path, text in unzipped(author.get(f"/api/tasks/{task.pk}/download/")).items()
    }
    service = files["main/java/com/acme/bank/biz/AccountManager.java"]
    assert "    public WithdrawResultVO withdraw(" in service
    assert 'throw new BizException("22023", "not an amount");' in service
    assert "private AccountManager service;" in files["test/java/com/acme/bank/biz/AccountManagerTest.java"]
    assert "22023" in files["test/resources/cases/AccountManager/withdraw.yaml"]

    del task.options["options"]["style"]
    assert Request.model_validate(task.options).options.style == Style()


def test_the_api_changes_a_style_by_key_and_refuses_a_bad_one(author):
    changed = answer(author.patch("/api/modules/bank/", {"style": {"record_suffix": ""}}))
    assert changed["style"] == HOUSE | {"record_suffix": ""}
    assert AuditEntry.objects.latest("pk").old == {"style": HOUSE}
    assert answer(author.put("/api/modules/bank/", MODULE))["style"] == changed["style"]
    for style, said in [
        ({"mapper_package": "Dao"}, "style.mapper_package: 'Dao' is not a package"),
        ({"mapper_package": "biz"}, "must all differ"),
        ({"secret_columns": ["a\0"]}, "style.secret_columns"),
        (["Dao"], "style: "),
    ]:
        assert said in refusal(author.patch("/api/modules/bank/", {"style": style}), 400)
    assert answer(author.put("/api/modules/bank/", MODULE | {"style": {}}))["style"] == Style().model_dump(mode="json")


def test_the_form_shows_and_changes_the_style(author, client):
    client.force_login(person("ada", "client"))
    url = f"/admin/modules/businessmodule/{BusinessModule.objects.get().pk}/edit/"
    assert 'value="infra.dao"' in client.get(url).text
    form = MODULE | {"members": [], "mapper_suffix": "Dao", "secret_columns": "id_card，手机号"}
    assert "would hide a class" in client.post(url, form | {"exception_class": "RuntimeException"}).text
    assert BusinessModule.objects.get().style == HOUSE
    assert client.post(url, form).status_code == 302
    assert BusinessModule.objects.get().style == {"mapper_suffix": "Dao", "secret_columns": ["id_card", "手机号"]}
