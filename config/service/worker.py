"""The Celery worker."""

import warnings

from celery.exceptions import SecurityWarning

from config.celery import app


def run(concurrency: str) -> None:
    # Root is safe here, and needed to run the sandboxes under another account. Messages are JSON, and hold only an id.
    warnings.simplefilter("ignore", SecurityWarning)
    # A fresh process for each run gives back the memory that a large module took.
    options = [f"--concurrency={concurrency}", "--max-tasks-per-child=1", "--loglevel=WARNING"]
    app.worker_main(["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"])
