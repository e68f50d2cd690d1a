"""The admin's screens for entries and documents."""

from typing import Any

from knowledge.models import Document, Entry
from knowledge.screens.documents import DocumentScreen
from knowledge.screens.entries import EntryScreen

SCREENS: dict[Any, Any] = {Entry: EntryScreen, Document: DocumentScreen}
