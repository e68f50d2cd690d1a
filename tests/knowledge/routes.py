"""This app's rows for the tables of tests/service/test_roles.py. Each function needs the module `bank`.

Their rows are scoped to it, so an outsider is shown none. An outsider is no curator either, so a change gives them 403.
"""

from knowledge.actions import create_entry
from knowledge.documents import import_document
from modules.models import BusinessModule
from tests.service.bank import person

READERS = {"author", "client", "reviewer", "curator", "admin"}
CURATORS = {"curator", "admin"}
EVERYONE = READERS | {"outsider"}
ENTRY = {"title": "Names", "content": "A mapper method that gives one row starts with find."}


def _rows():
    scope, keeper = {"module": BusinessModule.objects.get(code="bank")}, person("keeper", "admin", None)
    entry = create_entry(ENTRY | scope, acting_user=keeper)
    return entry, import_document("house.md", b"# Money\n\nUse BigDecimal.", scope, acting_user=keeper).document


def api_routes():
    """By name and method: the path's arguments, the body, who may, and what they are answered."""
    entry, document = _rows()
    return {
        # A GET's body is sent as its query. A Chinese one loads no model.
        ("knowledge-search", "get"): ([], {"q": "命名"}, EVERYONE, 200),
        ("entry-list", "get"): ([], None, EVERYONE, 200),
        ("entry-list", "post"): ([], ENTRY, CURATORS, 201),
        ("entry-batch", "post"): ([], {"entries": [ENTRY]}, CURATORS, 201),
        ("entry-detail", "get"): ([entry.pk], None, READERS, 200),
        ("entry-detail", "put"): ([entry.pk], ENTRY | {"title": "Prefixes"}, CURATORS, 200),
        ("entry-detail", "patch"): ([entry.pk], {"status": "draft"}, CURATORS, 200),
        ("entry-detail", "delete"): ([entry.pk], None, CURATORS, 204),
        ("document-list", "get"): ([], None, EVERYONE, 200),
        ("document-list", "post"): ([], {"name": "dates.md", "text": "Store UTC."}, CURATORS, 201),
        ("document-detail", "get"): ([document.pk], None, READERS, 200),
        ("document-detail", "delete"): ([document.pk], None, CURATORS, 204),
        ("document-publish", "post"): ([document.pk], {}, CURATORS, 200),
    }


def screens():
    """By name: the path's arguments, its query, and who is shown a page."""
    entry, document = _rows()
    pages = {
        "entry_search": ([], {"q": "命名"}, EVERYONE),
        "entry_batch": ([], {}, CURATORS),
        "entry_edit": ([entry.pk], {}, CURATORS),
    }
    for model, row in (("knowledge_entry", entry), ("knowledge_document", document)):
        pages[f"{model}_changelist"] = [], {}, EVERYONE
        pages[f"{model}_add"] = [], {}, CURATORS
        pages[f"{model}_change"] = pages[f"{model}_history"] = [row.pk], {}, READERS
        pages[f"{model}_delete"] = [row.pk], {}, CURATORS
    return pages
