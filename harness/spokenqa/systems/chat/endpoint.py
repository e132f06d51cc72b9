"""Any server that speaks OpenAI's chat API. The user names it: there is no default."""

import os
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from msgspec.structs import replace

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.errors import InputError, require
from spokenqa.common.files import fingerprint
from spokenqa.systems.chat.prompting import Prompt
from spokenqa.systems.record import RunRecord
from spokenqa.systems.request import Request
from spokenqa.systems.worker import Failure
from spokenqa.tasks.question import Question

_HOPELESS = {401: "Set OPENAI_API_KEY", 403: "Check OPENAI_API_KEY", 404: "Check the model's name and the URL"}
_GIVE_UP_AFTER = 25  # Failures with no success at all.


class Endpoint:
    def __init__(self, url: str, request: Request, gold: Gold) -> None:
        require("models", "openai")
        import openai

        request.settings.only("an endpoint", "max_answer_tokens")
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError("--endpoint takes an http(s) URL, such as http://localhost:8000/v1.")
        self.prompt, self.request = Prompt(request, gold), request
        key = os.environ.get("OPENAI_API_KEY") or "none"
        self.client = openai.OpenAI(
            base_url=url, api_key=key, timeout=request.server.timeout, max_retries=request.server.retries
        )
        self.limit_field = "max_completion_tokens" if parts.hostname == "api.openai.com" else "max_tokens"
        # Records get published, and a URL can hold a private host or a secret. So only its hash is kept.
        address = fingerprint([parts.hostname, parts.port, parts.path.rstrip("/")])[:12]
        settings = replace(self.prompt.settings, endpoint=address)
        self.record = RunRecord(format=1, system=request.system, kind="endpoint", settings=settings)

    def _ask(self, question: Question) -> str | Failure:
        """A server's error text can repeat the key, so it is never passed on."""
        import openai

        limit: dict[str, Any] = {self.limit_field: self.prompt.max_answer_tokens}
        try:
            reply = self.client.chat.completions.create(
                model=self.request.system,
                messages=[{"role": "user", "content": self.prompt.fill(question.question, question.context)}],
                temperature=0,
                **limit,
            )
            text = reply.choices[0].message.content
        except openai.APIStatusError as error:
            if remedy := _HOPELESS.get(error.status_code):
                raise InputError(f"The endpoint answered HTTP {error.status_code}. {remedy}.") from None
            return Failure(f"HTTP {error.status_code}")
        except openai.APIConnectionError as error:
            return Failure("timed out" if isinstance(error, openai.APITimeoutError) else "could not connect")
        except (openai.APIError, AttributeError, IndexError, TypeError, ValueError):
            return Failure("the reply is not a chat completion")
        if not isinstance(text, str) or not text.strip():
            return Failure("empty reply")
        return str(text).encode(errors="replace").decode()

    def work(self, items: Sequence[Question]) -> Iterator[Mapping[str, Any]]:
        from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

        left, width = iter(items), self.request.server.concurrency
        answered = failed = 0
        with ThreadPoolExecutor(width) as pool:
            running = {pool.submit(self._ask, item): item.id for item in islice(left, width)}
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    reply = future.result()
                    yield {running.pop(future): reply}
                    failed += isinstance(reply, Failure)
                    answered += isinstance(reply, str)
                    if isinstance(reply, Failure) and failed >= _GIVE_UP_AFTER and not answered:
                        yield dict.fromkeys([*running.values(), *(item.id for item in left)], reply)
                        return
                    running |= {pool.submit(self._ask, item): item.id for item in islice(left, 1)}


def open_endpoint(request: Request, gold: Gold) -> Endpoint | None:
    return None if request.server.endpoint is None else Endpoint(request.server.endpoint, request, gold)
