from django.dispatch import Signal

# Sent with `task`, in the transaction that changes its status.
task_moved = Signal()
