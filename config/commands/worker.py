from argparse import Namespace

from config.service.supervisor import require_shared_servers, supervise


def run(arguments: Namespace) -> int:
    require_shared_servers("worker")
    return supervise(None, arguments.concurrency)
