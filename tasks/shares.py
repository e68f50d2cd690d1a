"""A large module's proof in shares, which its own run and any idle worker take one after another."""

from collections.abc import Sequence
from typing import Any

from core.broker import enqueue
from core.text import storable
from tasks.leases import EXPIRED, MOST_ATTEMPTS, WAITING, Lease, State, claim
from tasks.models import ProofShare, TaskRun
from tasks.runs import writing

# The Celery task that `agent` registers.
HELP = "procport.help"
MOST_HELPERS = 16


def offer_shares(lease: Lease[TaskRun], project: str, groups: Sequence[Sequence[str]]) -> None:
    """A resumed run keeps the shares that were done for the same project."""
    with writing(lease) as run:
        run.shares.exclude(project=project).delete()
        if not run.shares.exists():
            ProofShare.objects.bulk_create(ProofShare(run=run, project=project, units=list(each)) for each in groups)
        for _ in range(min(run.shares.exclude(state=State.ENDED).count() - 1, MOST_HELPERS)):
            enqueue(HELP, run.pk)


def claim_share(run_id: int, project: str | None = None) -> Lease[ProofShare] | None:
    free = ProofShare.objects.filter(WAITING | EXPIRED, run=run_id, attempts__lt=MOST_ATTEMPTS)
    shares = free.filter(project=project) if project else free
    return next(filter(None, (claim(share, WAITING | EXPIRED) for share in shares)), None)


def finish_share(lease: Lease[ProofShare], proof: dict[str, Any], found: str) -> None:
    lease.let_go(state=State.ENDED, proof=storable(proof), found=storable(found))


def give_back_share(lease: Lease[ProofShare]) -> None:
    lease.let_go(state=State.QUEUED)


def hopeless_share(run: TaskRun) -> ProofShare | None:
    return run.shares.filter(WAITING | EXPIRED, attempts__gte=MOST_ATTEMPTS).first()
