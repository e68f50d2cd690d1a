"""Which endpoints serve which purpose."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

from core.chat.models import Endpoint, Provider, Purpose
from core.refusals import Refused

MOST_ENDPOINTS = 3
_PROVIDERS_BY_HOST = {
    "api.openai.com": Provider.OPENAI,
    "api.deepseek.com": Provider.DEEPSEEK,
    "dashscope.aliyuncs.com": Provider.DASHSCOPE,
    "dashscope-intl.aliyuncs.com": Provider.DASHSCOPE,
}
_VARIABLES = {
    "url": "PROCPORT_MODEL_URL",
    "model": "PROCPORT_MODEL",
    "provider": "PROCPORT_MODEL_PROVIDER",
    "seconds": "PROCPORT_MODEL_SECONDS",
    "context_tokens": "PROCPORT_MODEL_CONTEXT_TOKENS",
    "reply_tokens": "PROCPORT_MODEL_REPLY_TOKENS",
}


def routes() -> dict[Purpose, list[Endpoint]]:
    """In fallback order. Empty where no model is configured."""
    endpoints = [*filter(None, [endpoint_in_environment()]), *Endpoint.objects.filter(is_active=True)]
    serving = {purpose: [each for each in endpoints if purpose in (each.purposes or Purpose)] for purpose in Purpose}
    return {purpose: found[:MOST_ENDPOINTS] for purpose, found in serving.items() if found}


def endpoint_in_environment() -> Endpoint | None:
    given = {field: value for field, name in _VARIABLES.items() if (value := os.environ.get(name, "").strip())}
    if not given.keys() & {"url", "model"}:
        return None
    key_variable = "PROCPORT_MODEL_KEY" if os.environ.get("PROCPORT_MODEL_KEY") else ""
    endpoint = Endpoint(name="PROCPORT_MODEL_URL", key_variable=key_variable, **given)
    try:
        endpoint.clean_fields()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{_VARIABLES[field]}: {messages[0]}") from None
    if "provider" not in given:
        endpoint.provider = _PROVIDERS_BY_HOST.get(urlsplit(endpoint.url).hostname or "", Provider.OTHER)
    return endpoint
