"""The admin's screens for launching and reviewing tasks."""
