"""A small module, and the people who work on it."""

import io
import zipfile

from django.contrib.auth.models import User
from rest_framework.test import APIClient

from agent.migration import work_on
from core.accounts import grant, token_of
from core.roles import Role
from modules.actions import add_member

MODULE = {"code": "bank", "name": "零售银行", "base_package": "com.acme.bank", "source_db": "postgres"}
DDL = """
CREATE TABLE account (
    id integer PRIMARY KEY,
    balance numeric(12, 2) NOT NULL DEFAULT 0
);
COMMENT ON COLUMN account.balance IS '余额';
"""
DEPOSIT = """
CREATE PROCEDURE deposit(p_id integer, p_amount numeric) LANGUAGE plpgsql AS $$
BEGIN
    -- 存入 <script>window.ran = 1</script>
    UPDATE account SET balance = balance + p_amount WHERE id = p_id;
END $$;
"""
FEE = """
CREATE FUNCTION fee(p_amount numeric) RETURNS numeric LANGUAGE plpgsql AS $$
BEGIN
    IF p_amount > 1000 THEN
        RETURN 0;
    END IF;
    RETURN 2.50;
END $$;
"""
# No input reaches its second arm, so it is never more than `partial`.
LEVY = """
CREATE FUNCTION levy(p_amount integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    IF p_amount > 10 AND p_amount < 5 THEN
        RETURN 1;
    END IF;
    RETURN 0;
END $$;
"""
MIGRATION = {"sql": DEPOSIT + FEE + LEVY, "budget": 40}


def person(name, role, member_of="bank"):
    user = grant(name, Role(role))
    if member_of:
        add_member(member_of, user)
    return User.objects.get(pk=user.pk)


def api_of(user):
    client = APIClient()
    client.default_format = "json"
    client.credentials(HTTP_AUTHORIZATION=f"Token {token_of(user)}")
    return client


def answer(response, status=200):
    assert response.status_code == status, response.content.decode()
    return response.json()


def refusal(response, status):
    error = answer(response, status)["error"]
    assert set(error) == {"code", "message", "fields", "trace_id"}
    return error["message"]


def work(task):
    """Does in this process what a worker does with the task's last run."""
    work_on(task.runs.last().pk)
    task.refresh_from_db()


def unzipped(response):
    assert response.status_code == 200
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue() if hasattr(response, "getvalue") else response.content))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def fee_file(task):
    """The path and text of the Java that holds `fee`."""
    return next((path, text) for path, text in task.files("project").items() if " fee(" in text)
