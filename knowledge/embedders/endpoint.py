"""An OpenAI-compatible endpoint."""

import asyncio
from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from knowledge.embedders.base import NoVectors, Vector

# DashScope takes no more.
TEXTS_PER_REQUEST = 10
SECONDS_PER_REQUEST = 20
# pgvector stores no more dimensions, and squares the numbers in single precision.
_WIDEST, _LARGEST = 16_000, 1e15


class Endpoint:
    # Unknown, and so never warned of.
    reads_chinese = True

    def __init__(self, url: str, model: str, key: str, window: int) -> None:
        self._url, self._key, self.model, self.window = url, key, model, window

    def size(self, text: str) -> int:
        """Its tokenizer is unknown, but none makes more tokens than there are bytes, and two marks."""
        return len(text.encode()) + 2

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        import openai

        # No message repeats the answer or the address, since either may hold the key.
        try:
            return asyncio.run(self._ask(texts))
        except openai.APIStatusError as error:
            message = _("The embedding endpoint answered with status %(status)d.") % {"status": error.status_code}
            raise NoVectors(message) from None
        except (openai.OpenAIError, TimeoutError):
            raise NoVectors(_("The embedding endpoint cannot be reached, or does not answer in time.")) from None
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
            raise NoVectors(_("The embedding endpoint did not answer with one vector for each text.")) from None

    async def _ask(self, texts: Sequence[str]) -> list[Vector]:
        from openai import AsyncOpenAI

        vectors: list[Vector] = []
        # Without a key of its own, the SDK would send OPENAI_API_KEY to this address.
        async with AsyncOpenAI(base_url=self._url, api_key=self._key or "none", max_retries=1) as client:
            for start in range(0, len(texts), TEXTS_PER_REQUEST):
                batch = list(texts[start : start + TEXTS_PER_REQUEST])
                # The SDK's own timeout is for each read, which a trickled answer outlives.
                async with asyncio.timeout(SECONDS_PER_REQUEST):
                    create = client.embeddings.with_raw_response.create
                    answer = await create(model=self.model, input=batch, encoding_format="float")
                vectors += _vectors(answer.http_response.json(), len(batch))
        return vectors


def _vectors(body: Any, count: int) -> list[Vector]:
    """The SDK does not check an answer of 200."""
    by_place = {item.get("index", place): item for place, item in enumerate(body["data"])}
    vectors = [[number + 0.0 for number in by_place[place]["embedding"]] for place in range(count)]
    for vector in vectors:
        is_usable = any(vector) and all(abs(number) < _LARGEST for number in vector)
        if not is_usable or not len(vectors[0]) == len(vector) <= _WIDEST:
            raise ValueError
    return vectors
