from argparse import Namespace

from config.service.supervisor import require_shared_servers, supervise


def run(arguments: Namespace) -> int:
    require_shared_servers("web")
    return supervise((arguments.host, arguments.port), None)
