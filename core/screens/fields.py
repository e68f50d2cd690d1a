"""Form fields for code and for scripts."""

from typing import Any

from django import forms


class CodeField(forms.CharField):
    def __init__(self, rows: int = 14, **options: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "pp-editor", "spellcheck": "false", "wrap": "off"})
        super().__init__(strip=False, widget=widget, **options)


class _ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = _ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, file, initial) for file in data or ()]
