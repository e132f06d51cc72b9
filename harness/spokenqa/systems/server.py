"""Requests to a server that speaks OpenAI's API: its key, deadlines and retries, and stopping at once."""

import asyncio
import os
import queue
import random
import re
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2

from spokenqa.common.errors import InputError, printable
from spokenqa.common.failure import Failure
from spokenqa.common.files import fingerprint
from spokenqa.conditions.item import Item
from spokenqa.conditions.sound import Sound, with_sounds
from spokenqa.systems.extra_body import secrets_in
from spokenqa.systems.request import ServerOptions
from spokenqa.systems.worker import Batches
from spokenqa.tasks.response import Response, failed

Ask = Callable[[Item, Sound | None], Awaitable[Response]]

_OPENAI = re.compile(r"(?:[a-z]+\.)?api\.openai\.com")
_PASSING = {408, 409, 425, 429}  # And every status from 500.
_GIVE_UP_AFTER = 25  # Failures in a row, of the kind that a server which is down gives.
_MAX_WAIT = 60


class Server:
    def __init__(self, options: ServerOptions) -> None:
        try:
            self.url = url = urlsplit(options.endpoint or "")
            valid = url.scheme in ("http", "https") and bool(httpx2.URL(url.geturl()).host) and url.port != 0
        except (ValueError, httpx2.InvalidURL):
            valid = False
        if not valid:
            raise InputError("--endpoint takes an http(s) URL, such as http://localhost:8000/v1.")
        is_openai = url.scheme == "https" and _OPENAI.fullmatch(url.hostname or "")
        self.options, self.variable = options, options.api_key_env or ("OPENAI_API_KEY" if is_openai else None)
        self.key = os.environ.get(self.variable or "", "").strip()
        # What was given as the variable's name may be the key itself, so it is not repeated.
        if options.api_key_env and not self.key:
            raise InputError("--api-key-env takes the name of a variable that is set to the key. This one is not set.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"{self.variable} holds characters that no key has.")
        # Records get published, and a URL can hold a private host or a secret. So only its hash is kept.
        self.address = fingerprint([url.hostname, url.port, url.path.rstrip("/")])[:12]

    async def post(self, path: str, **content: Any) -> httpx2.Response | Failure:
        """The server's last response. A failure that may pass is first tried again."""
        url = self.url._replace(path=f"{self.url.path.rstrip('/')}/{path}").geturl()
        for attempt in range(self.options.retries + 1):
            response: httpx2.Response | Failure
            try:
                async with asyncio.timeout(self.options.timeout):
                    response = await self._client.post(url, **content)
                if not _may_pass(response):
                    break
            except TimeoutError:
                response = Failure("timed out")
            except httpx2.HTTPError:
                response = Failure("could not connect")
            if attempt < self.options.retries:
                await asyncio.sleep(_wait(response, attempt))
        return response

    def failure(self, response: httpx2.Response | Failure) -> Failure:
        """Raises if no other request could fare better."""
        if isinstance(response, Failure):
            return response
        status, said = response.status_code, self._reason(response)
        if status in (401, 403, 404):
            named = f"Set {self.variable} to a key that it accepts"
            unnamed = "No key was sent. Name the variable that holds this server's key with --api-key-env"
            remedy = "Check the model's name and the URL" if status == 404 else named if self.variable else unnamed
            raise InputError(f"The endpoint answered HTTP {status}. {remedy}. {said}".strip())
        return Failure(f"HTTP {status}", said, passing=_may_pass(response))

    def _reason(self, response: httpx2.Response) -> str:
        text = response.text[:10_000]
        with suppress(ValueError, AttributeError):
            error = response.json()
            error = error.get("error") or error.get("detail") or error
            text = str(error.get("message") or error) if isinstance(error, dict) and error else str(error or "")
        text = self.without_secrets(text)
        return f"The server said: {printable(' '.join(text.split()), 300)}" if text.strip() else ""

    def without_secrets(self, text: str) -> str:
        """A server's words without the keys that it was sent, which it may repeat whole or in part."""
        in_the_address = [self.url.password, *(value for _, value in parse_qsl(self.url.query))]
        secrets = [self.key, *in_the_address, *secrets_in(self.options.extra_body)]
        for secret in filter(None, secrets):
            pieces = {secret[at : at + 8] for at in range(max(1, len(secret) - 7))}
            text = " ".join(
                "[key]" if any(piece in word for piece in pieces) else word for word in text[:10_000].split()
            )
        return text

    def each(self, items: Sequence[Item], ask: Ask) -> Batches:
        """Yield `{id: what ask gives}` as replies come. Closing the iterator drops every request in flight.

        Requests run on a thread of their own, since a notebook's thread already has an event loop.
        """
        results: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        loop = asyncio.new_event_loop()
        task = loop.create_task(self._ask_all(items, ask, results.put))
        thread = threading.Thread(target=loop.run_until_complete, args=[asyncio.wait([task])], daemon=True)
        thread.start()
        try:
            while thread.is_alive() or not results.empty():
                with suppress(queue.Empty):
                    yield results.get(timeout=0.02)
            task.result()
        finally:
            loop.call_soon_threadsafe(task.cancel)
            thread.join(timeout=1)
            if not thread.is_alive():
                loop.close()

    async def _ask_all(self, items: Sequence[Item], ask: Ask, put: Callable[[dict[str, Response]], None]) -> None:
        unasked, left = {item.id for item in items}, with_sounds(items)
        in_a_row = 0

        async def work() -> None:
            nonlocal in_a_row
            for item, sound in left:
                if item.id not in unasked:
                    return
                unasked.remove(item.id)
                response = Response(failure=sound) if isinstance(sound, Failure) else await ask(item, sound)
                put({item.id: response})
                in_a_row = in_a_row + 1 if response.failure and response.failure.passing else 0
                if in_a_row >= _GIVE_UP_AFTER:
                    put(dict.fromkeys(unasked, failed(f"not asked, after {in_a_row} failures in a row")))
                    unasked.clear()

        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        async with httpx2.AsyncClient(
            headers=headers, timeout=None, limits=limits, follow_redirects=True
        ) as self._client:
            try:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(self.options.concurrency):
                        workers.create_task(work())
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None


def _may_pass(response: httpx2.Response) -> bool:
    """OpenAI answers 429 also when the account has no credit, which waiting does not mend."""
    if response.status_code == 429 and b"insufficient_quota" in response.content:
        return False
    return response.status_code in _PASSING or response.status_code >= 500


def _wait(response: httpx2.Response | Failure, attempt: int) -> float:
    """As long as the server asks, or else longer each time."""
    headers = {} if isinstance(response, Failure) else response.headers
    for name, unit in (("Retry-After-Ms", 0.001), ("Retry-After", 1)):
        with suppress(KeyError, ValueError):
            if 0 <= (seconds := float(headers[name]) * unit) <= _MAX_WAIT:
                return seconds
    return float(min(0.5 * 2**attempt, 8) * random.uniform(0.75, 1))
