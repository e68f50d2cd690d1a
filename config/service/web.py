"""The web server: gunicorn, on the socket that the supervisor holds."""

import os
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from core.models import Installation

PROCESSES = 2
THREADS = 12


class Server(BaseApplication):
    def __init__(self, descriptor: str) -> None:
        self._descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self._descriptor}",
            "workers": PROCESSES,
            "worker_class": "gthread",
            "threads": THREADS,
            "preload_app": True,
            "timeout": 300,
            "graceful_timeout": 3,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return get_wsgi_application()


def run(descriptor: str) -> None:
    settings.SECRET_KEY = os.environ.get("PROCPORT_SECRET_KEY") or Installation.objects.get().secret_key
    connection.close()
    connection.settings_dict.update(CONN_MAX_AGE=60, CONN_HEALTH_CHECKS=True)
    # Loads every view once, before the processes fork.
    get_resolver().check()
    Server(descriptor).run()
