import gzip
import json
from datetime import timedelta

import pytest
from django.utils import timezone

from core.models import AuditEntry
from modules.models import BusinessModule
from tasks.models import AgentLog, MigrationTask
from tasks.retention import apply_retention
from tests.service.bank import FEE, answer


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_an_old_log_moves_to_a_file(proved, author, tmp_path):
    log = list(proved.log.values_list("tool", "observation"))
    assert apply_retention(tmp_path, 180, 30)["log rows archived"] == 0
    proved.runs.update(finished_at=days_ago(181))
    assert apply_retention(tmp_path, 180, 30)["log rows archived"] == len(log)

    [archive] = tmp_path.iterdir()
    rows = [json.loads(line) for line in gzip.decompress(archive.read_bytes()).splitlines()]
    assert [(row["tool"], row["observation"]) for row in rows] == log
    assert not AgentLog.objects.exists()
    assert answer(author.get(f"/api/tasks/{proved.pk}/"))["runs"][0]["archive"] == archive.name
    assert AuditEntry.objects.filter(action="retention.applied").last().new["archive"] == str(archive)


def test_a_log_stays_if_its_file_cannot_be_written(proved, tmp_path):
    proved.runs.update(finished_at=days_ago(181))
    (tmp_path / "file").touch()
    with pytest.raises(OSError):
        apply_retention(tmp_path / "file", 180, 30)
    assert proved.log.exists()


def test_the_command_purges_only_what_was_deleted_long_ago(launch, submit, author):
    old, recent, kept = (submit(sql=FEE) for _ in range(3))
    for task in (old, recent):
        author.delete(f"/api/tasks/{task.pk}/")
    MigrationTask.with_deleted.filter(pk=old.pk).update(deleted_at=days_ago(31))
    command = launch("retention")
    assert command.process.wait() == 0 and "1 tasks purged" in command.output
    assert set(MigrationTask.with_deleted.all()) == {recent, kept}
    assert BusinessModule.objects.exists()
    history = AuditEntry.objects.filter(target=str(old)).order_by("pk").values_list("action", flat=True)
    assert list(history) == ["task.created", "task.deleted", "task.purged"]
