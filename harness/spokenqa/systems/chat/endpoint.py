"""A chat model behind any server that speaks OpenAI's API. The user names the server: there is no default."""

import base64
import json
import random
import re
from collections.abc import Sequence
from contextlib import suppress

import httpx2
import msgspec
from msgspec.structs import replace

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError
from spokenqa.common.failure import Failure
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import Sound
from spokenqa.inputs.completions import completion_response
from spokenqa.systems.chat.prompting import REPLY_TOKENS, Prompt
from spokenqa.systems.extra_body import publishable
from spokenqa.systems.record import RunRecord, Sent
from spokenqa.systems.request import Request
from spokenqa.systems.server import Server
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Response, failed

_LEAST_TOKENS = 256
_UNSUPPORTED = re.compile(r"support|instead|unknown|unrecogni[sz]ed|not permitted|not allowed", re.IGNORECASE)


class Endpoint:
    def __init__(self, request: Request, gold: Gold) -> None:
        request.settings.only("an endpoint", "max_answer_tokens")
        self.server, self.prompt, self.request = Server(request.server), Prompt(request, gold), request
        self.extra = request.server.extra_body or {}
        if taken := {"model", "messages", "stream"} & self.extra.keys():
            raise InputError(f"--extra-body cannot set {min(taken)}.")
        limit = request.settings.max_answer_tokens or REPLY_TOKENS
        own_limit = {"max_tokens", "max_completion_tokens"} & self.extra.keys()
        self.sent = Sent(
            temperature=None if "temperature" in self.extra else 0, max_tokens=None if own_limit else limit
        )
        self.has_answered = False
        settings = replace(
            self.prompt.settings,
            max_answer_tokens=limit,
            endpoint=self.server.address,
            extra_body=publishable(json.dumps(self.extra)) if self.extra else None,
        )
        self.record = self.prompt.describe(
            RunRecord(format=1, system=request.system, kind="endpoint", settings=settings)
        )

    async def _ask(self, item: Item, sound: Sound | None) -> Response:
        messages = self.prompt.messages(item.question, item.context)
        if sound:
            clip = {"data": base64.b64encode(sound.wav()).decode(), "format": "wav"}
            messages = self.prompt.spoken_messages({"type": "input_audio", "input_audio": clip}, item.context)
        while True:
            sent = self.sent
            body = {"model": self.request.system, "messages": messages, **msgspec.to_builtins(sent), **self.extra}
            response = await self.server.post("chat/completions", json=body)
            if not isinstance(response, Failure) and response.is_success:
                self.has_answered, self.record.sent = True, self.sent
                return self._read(response)
            if sent == self.sent and not isinstance(response, Failure):
                self.sent = self._adapted(response)
            if sent == self.sent:
                return Response(failure=self.server.failure(response))

    def _adapted(self, response: httpx2.Response) -> Sent:
        """What to send in place of a parameter that the server blames. Proxies drop the error's `param`."""
        sent, reason = self.sent, response.text if response.status_code in (400, 422) else ""
        with suppress(ValueError, LookupError, TypeError):
            error = response.json()["error"]
            reason = (
                f"{error['param']} {error.get('code')} {error.get('message')}" if reason and error["param"] else reason
            )
        if sent.temperature is not None and "temperature" in reason:
            return replace(sent, temperature=None)
        limit = sent.max_tokens or sent.max_completion_tokens
        if not limit or not re.search("max_(completion_)?tokens|context (length|size|window)", reason):
            return sent
        if sent.max_tokens and "max_tokens" in reason and _UNSUPPORTED.search(reason) and "too large" not in reason:
            return replace(sent, max_tokens=None, max_completion_tokens=limit)
        # The default can be more than a small model has room for. A limit that has worked, or is the user's, stays.
        if self.request.settings.max_answer_tokens or self.has_answered or limit <= _LEAST_TOKENS:
            return sent
        return replace(sent, **{"max_tokens" if sent.max_tokens else "max_completion_tokens": limit // 2})

    def _read(self, sent_back: httpx2.Response) -> Response:
        try:
            response = completion_response(sent_back.json())
        except (ValueError, RecursionError):
            return failed("the reply is not a chat completion", passing=False)
        if failure := response.failure:
            return replace(response, failure=replace(failure, detail=self.server.without_secrets(failure.detail)))
        if not response.cut and not (response.reply or "").strip():
            return failed("empty reply", passing=False)
        return response

    def work(self, items: Sequence[Item]) -> Batches:
        """Ask a passage's questions together, so that the server's cache can help.

        The passages come in a new order each time, or questions that always fail could use up every run's patience
        before the rest are asked.
        """
        turn = {item.context or item.id: random.random() for item in items}
        return self.server.each(sorted(items, key=lambda item: turn[item.context or item.id]), self._ask)
