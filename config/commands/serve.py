from argparse import Namespace

from config.service.supervisor import supervise


def run(arguments: Namespace) -> int:
    return supervise((arguments.host, arguments.port), arguments.concurrency)
