"""Django's settings. docs/setup.md lists the environment variables."""

INSTALLED_APPS = ["modules", "tasks"]
# config.database fills in the address, which a private server has only once it runs.
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql"}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_TZ = True
