"""Files as a zip to download."""

import io
import zipfile
from collections.abc import Mapping

from django.http import FileResponse


def zip_response(name: str, files: Mapping[str, str]) -> FileResponse:
    """The paths are procport's own, or were checked when a person gave them."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in sorted(files.items()):
            assert not {"", ".", ".."} & set(path.split("/")) and "\\" not in path, path
            archive.writestr(path, text.encode(errors="replace"))
    buffer.seek(0)
    return FileResponse(buffer, as_attachment=True, filename=f"{name}.zip", content_type="application/zip")
