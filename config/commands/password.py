from argparse import Namespace

from config.database import migrated
from engine.errors import InputError


def run(arguments: Namespace) -> int:
    with migrated():
        # Models can be imported only once Django is set up.
        from django.contrib.auth.models import User

        from core.accounts import new_password

        if not (user := User.objects.filter(username=arguments.user).first()):
            raise InputError(f"There is no user {arguments.user!r}. procport token creates one.")
        print(new_password(user))
    return 0
