from argparse import Namespace

from rich.console import Console
from rich.progress import Progress

from config.database import migrated
from core.tracing import traced


def run(arguments: Namespace) -> int:
    console = Console(stderr=True)
    with migrated(), traced(), Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        # Models can be imported only once Django is set up.
        from core.audit import Program
        from knowledge.vectors import embed_all

        bar = progress.add_task("Embedding", total=None)
        embedded = embed_all(
            acting_user=Program.COMMAND, on_progress=lambda done, of: progress.update(bar, completed=done, total=of)
        )
    print(f"{embedded.entries:>7} entries embedded")
    print(f"{embedded.new_vectors:>7} vectors made")
    print(f"Every published entry has vectors of {embedded.model}.")
    return 0
