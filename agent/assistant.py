"""A run's way to its models: it keeps to the limits, records each call, and holds an answer to its form."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeVar

from django.db.models import Count, F, Min, Sum
from django.utils import timezone
from pydantic import ValidationError

from agent.contracts import Contract
from agent.limits import current_limits
from agent.prompts import active_prompt
from core.chat.models import Purpose
from core.chat.providers import Message
from core.chat.replies import Reply
from core.chat.routing import routes
from core.text import storable
from engine.report.advice import Usage
from tasks.leases import Lease
from tasks.models import TaskRun
from tasks.runs import writing

Answer = TypeVar("Answer", bound=Contract)
Parsed = TypeVar("Parsed")
# For the prompt, the schema or the tools, and a second try.
_TOKENS_RESERVED = 3000
_FENCED = re.compile(r"^(`{3,})[\w+-]*[ \t]*\r?\n(.*?)^\1[ \t]*\r?$", re.DOTALL | re.MULTILINE)


class ModelFailed(Exception):
    """There is no answer that can be used."""


class LimitReached(ModelFailed):
    pass


def tokens_in(text: str) -> int:
    """An estimate on the high side, for any tokenizer: a Chinese character counts as one."""
    return len(text.encode(errors="replace")) // 3


class Assistant:
    def __init__(self, lease: Lease[TaskRun], before_each_call: Callable[[], None], *, is_wanted: bool) -> None:
        self._lease, self._before_each_call = lease, before_each_call
        self._routes = routes() if is_wanted else {}
        self.limits = current_limits()
        # A version that is activated meanwhile is for the next run.
        self.prompt = cache(active_prompt)

    def serves(self, purpose: Purpose) -> bool:
        return purpose in self._routes

    def room(self, *purposes: Purpose) -> int:
        """The tokens of material that every endpoint for these takes."""
        sizes = (endpoint.context_tokens for purpose in purposes for endpoint in self._routes.get(purpose, ()))
        return min(sizes) - _TOKENS_RESERVED

    def calls(self, purpose: Purpose) -> int:
        return self._lease.work.model_calls.filter(purpose=purpose).count()

    def usage(self) -> list[Usage]:
        groups = self._lease.work.model_calls.values("purpose", "model", "prompt")
        totals = groups.annotate(calls=Count("pk"), given=Sum("tokens_in"), got=Sum("tokens_out"), first=Min("pk"))
        rows = ({**row, "tokens_in": row["given"], "tokens_out": row["got"]} for row in totals.order_by("first"))
        return [Usage.model_validate(row) for row in rows]

    def contract(
        self, purpose: Purpose, material: str, form: type[Answer], check: Callable[[Answer], None] | None = None
    ) -> Answer:
        """`check` raises ValueError for an answer that has the form, and is still of no use."""

        def parse(text: str) -> Answer:
            answer = form.model_validate_json(text if text.lstrip().startswith("{") else _unfenced(text))
            if check:
                check(answer)
            return answer

        schema = json.dumps(form.model_json_schema())
        question = f"{material}\n\nAnswer with one JSON object that has this schema, and nothing else.\n{schema}"
        return self._parsed(purpose, question, parse, wants_json=True)

    def file(self, purpose: Purpose, material: str, path: str) -> str:
        question = f"{material}\n\nAnswer with the whole of {path} in one code block, and nothing else."
        return self._parsed(purpose, question, lambda text: _unfenced(text).replace("\r\n", "\n").strip() + "\n")

    def ask(
        self, purpose: Purpose, messages: Sequence[Message], tools: Sequence[Message] = (), *, wants_json: bool = False
    ) -> Reply:
        # The SDK takes a second to load, which a run with no model is spared.
        from core.chat.client import Unavailable, chat

        self._before_each_call()
        version, prompt = self.prompt(purpose)
        messages = [{"role": "system", "content": prompt}, *messages]
        size = tokens_in(json.dumps([messages, tools], ensure_ascii=False))
        try:
            seconds = self._seconds_left(size)
            endpoint, reply = chat(self._routes[purpose], messages, tools, wants_json=wants_json, seconds=seconds)
        except Unavailable as error:
            self._seconds_left(0)
            raise ModelFailed(f"no endpoint answered. {error}") from None
        with writing(self._lease) as run:
            run.model_calls.create(
                purpose=purpose,
                prompt=version,
                endpoint=endpoint.name,
                model=endpoint.model,
                tokens_in=reply.tokens_in or size,
                tokens_out=reply.tokens_out or tokens_in(json.dumps(reply.message, ensure_ascii=False)),
            )
        return reply

    def _parsed(
        self, purpose: Purpose, question: str, parse: Callable[[str], Parsed], *, wants_json: bool = False
    ) -> Parsed:
        """An answer that is of no use gets one more try, with what was wrong."""
        complaint = ""
        for _try in range(2):
            content = question + f"\n\nYour last answer was refused: {complaint}" * bool(complaint)
            reply = self.ask(purpose, [{"role": "user", "content": content}], wants_json=wants_json)
            if reply.is_cut_off:
                raise ModelFailed(f"its reply was cut off ({str(reply.finish_reason)[:30]})")
            try:
                return parse(storable(reply.content or ""))
            except ValidationError as error:
                faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
                complaint = "; ".join(fault.removeprefix(": ") for fault in faults)[:400]
            except ValueError as error:
                complaint = str(error)[:400]
        raise ModelFailed(f"its answer was refused twice. {complaint}")

    def _seconds_left(self, tokens_to_send: int) -> float:
        calls, limits = self._lease.work.model_calls, self.limits
        spent = calls.aggregate(tokens=Sum(F("tokens_in") + F("tokens_out")), since=Min("created_at"))
        if (spent["tokens"] or 0) + tokens_to_send > limits.tokens:
            raise LimitReached(f"the run reached its limit of {limits.tokens:,} tokens")
        left = limits.seconds - ((timezone.now() - spent["since"]).total_seconds() if spent["since"] else 0)
        if left <= 0:
            raise LimitReached(f"the run reached its limit of {limits.seconds:,} seconds")
        return float(left)


def _unfenced(text: str) -> str:
    """Some servers say `stop` of a reply that they cut short, which an open code block then gives away."""
    blocks = [block for _fence, block in _FENCED.findall(text)]
    if len(blocks) > 1 or (not blocks and text.lstrip().startswith("```")):
        raise ValueError("it must hold exactly one code block, and close it")
    if not (content := blocks[0] if blocks else text).strip():
        raise ValueError("it is empty")
    return str(content)
