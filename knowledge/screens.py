from typing import Any

SCREENS: dict[Any, Any] = {}
