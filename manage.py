#!/usr/bin/env python
"""Django's commands, against the platform's database."""

from django.core.management import execute_from_command_line

from config.database import connected

if __name__ == "__main__":
    with connected():
        execute_from_command_line()
