from argparse import Namespace

from django.db import transaction

from config.database import migrated
from core.tracing import traced


def run(arguments: Namespace) -> int:
    with migrated(), traced():
        # Models can be imported only once Django is set up.
        from core.accounts import grant, token_of
        from core.roles import Role
        from modules.actions import add_member

        with transaction.atomic():
            user = grant(arguments.user, Role(arguments.role))
            for code in arguments.module:
                add_member(code, user)
            token = token_of(user, renew=arguments.renew)
    print(token)
    return 0
