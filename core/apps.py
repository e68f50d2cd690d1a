from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = _("Administration")

    def import_models(self) -> None:
        super().import_models()
        import_module("core.chat.models")
