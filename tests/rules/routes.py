"""The rules' rows for tests/service/test_roles.py."""

from rules.models import Rule

EVERYONE = {"author", "client", "reviewer", "curator", "admin", "outsider"}
CURATORS = {"curator", "admin"}
RULE = {"name": "Nightly cursors", "feature": "cursor", "pattern": "Keyset paging.", "confidence": 0.5, "risk": "low"}
TRIAL = {"dialect": "mysql", "sql": "SELECT id FROM account", "ddl": "CREATE TABLE account (id int PRIMARY KEY);"}


def _rule():
    return Rule.objects.get_or_create(name=RULE["name"], defaults=RULE)[0]


def api_routes():
    """By name and method: the path's arguments, the body, who may, and what they are answered."""
    row = [_rule().pk]
    return {
        ("rule-list", "get"): ([], None, EVERYONE, 200),
        ("rule-list", "post"): ([], RULE | {"name": "Another"}, CURATORS, 201),
        ("rule-detail", "get"): (row, None, EVERYONE, 200),
        ("rule-detail", "put"): (row, RULE | {"risk": "high"}, CURATORS, 200),
        ("rule-detail", "patch"): (row, {"is_active": False}, CURATORS, 200),
        ("rule-detail", "delete"): (row, None, CURATORS, 204),
        ("rule-history", "get"): (row, None, EVERYONE, 200),
        ("rule-try", "post"): ([], TRIAL, EVERYONE, 200),
    }


def screens():
    """By name: the path's arguments, its query, and who is shown a page."""
    row = [_rule().pk]
    return {
        "rules_rule_changelist": ([], {}, EVERYONE),
        "rules_rule_add": ([], {}, CURATORS),
        "rules_rule_change": (row, {}, EVERYONE),
        "rules_rule_history": (row, {}, EVERYONE),
        "rule_edit": (row, {}, CURATORS),
        "rule_try": ([], {}, EVERYONE),
        "rules_rule_delete": (row, {}, CURATORS),
    }
