"""Requests to one server: its key, deadlines and retries, and the limit on how many are in flight."""

import asyncio
import os
import random
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2

from spokenqa.common.console import waiting
from spokenqa.common.errors import InputError, printable
from spokenqa.common.failure import Failure
from spokenqa.common.files import fingerprint
from spokenqa.systems.request import ServerOptions
from spokenqa.systems.server.exchange import Exchange
from spokenqa.systems.server.extra_body import secrets_in
from spokenqa.systems.server.pace import Pace

_OPENAI = re.compile(r"(?:[a-z]+\.)?api\.openai\.com")
_TIMED_OUT = Failure("timed out")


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
        self.pace = Pace(options.concurrency, options.timeout)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """`post` works within this."""
        self._in_flight, self._has_room = 0, asyncio.Condition()
        self._last_success = time.monotonic()
        self._tls = httpx2.create_ssl_context()
        self._clients: list[httpx2.AsyncClient] = []
        self._idle: list[httpx2.AsyncClient] = []
        try:
            yield
        finally:
            for client in self._clients:
                await client.aclose()

    def _client(self) -> httpx2.AsyncClient:
        """A client that no request is using. One with many connections looks through them all for each request."""
        if self._idle:
            return self._idle.pop()
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        self._clients.append(httpx2.AsyncClient(headers=headers, timeout=None, follow_redirects=True, verify=self._tls))
        return self._clients[-1]

    async def post(self, path: str, **content: Any) -> Exchange | Failure:
        """The server's last response. What may pass is tried again, and a rate limit is waited out."""
        url = self.url._replace(path=f"{self.url.path.rstrip('/')}/{path}").geturl()
        tries = failed_tries = 0
        while True:
            outcome = await self._send(url, content)
            if isinstance(outcome, Exchange) and not outcome.may_pass:
                return outcome
            wait = min(0.5 * 2 ** min(tries, 5), 15) * random.uniform(0.75, 1)
            if isinstance(outcome, Exchange) and outcome.asked_wait is not None:
                wait = outcome.asked_wait
            tries += 1
            if isinstance(outcome, Exchange) and outcome.is_rate_limited and self.options.retries:
                out_of_patience = time.monotonic() + wait - self._last_success > self.options.timeout
            else:
                failed_tries += 1
                out_of_patience = failed_tries > self.options.retries or wait > self.options.timeout
            if out_of_patience:
                return outcome
            with waiting(wait, "the server is busy"):
                await asyncio.sleep(wait)

    async def _send(self, url: str, content: dict[str, Any]) -> Exchange | Failure:
        """One try. Its time starts once there is room for it, so our own queue is no part of it."""
        async with self._has_room:
            await self._has_room.wait_for(lambda: self._in_flight < self.pace.limit)
            self._in_flight += 1
        concurrency, its_round, client = self._in_flight, self.pace.sending(), self._client()
        outcome: Exchange | Failure
        started = time.perf_counter()
        try:
            async with asyncio.timeout(self.options.timeout):
                response = await client.post(url, **content)
            outcome = Exchange.of(response, seconds=time.perf_counter() - started, concurrency=concurrency)
        except TimeoutError:
            outcome = _TIMED_OUT
        except httpx2.HTTPError:
            outcome = Failure("could not connect")
        self._in_flight -= 1
        self._idle.append(client)
        if isinstance(outcome, Exchange) and outcome.succeeded:
            self._last_success = time.monotonic()
            self.pace.answered(its_round, outcome.seconds)
        else:
            self.pace.lost(its_round)
        if isinstance(outcome, Exchange) and outcome.is_overloaded:
            self.pace.overloaded(room=self._in_flight)
        elif outcome is _TIMED_OUT:
            self.pace.overloaded(room=concurrency // 2)
        async with self._has_room:
            self._has_room.notify(max(0, self.pace.limit - self._in_flight))
        return outcome

    def failure(self, outcome: Exchange | Failure) -> Failure:
        """Why a request failed. If no other request could fare better, this stops the run."""
        if isinstance(outcome, Failure):
            return outcome
        said = ""
        if message := " ".join(self.without_secrets(outcome.message).split()):
            said = f"The server said: {printable(message, 300)}"
        if remedy := self._remedy(outcome):
            raise InputError(f"The endpoint answered HTTP {outcome.status}. {remedy}. {said}".strip())
        if (outcome.asked_wait or 0) > self.options.timeout:
            said = f"It asks for a wait of {outcome.asked_wait:.0f} s, which is over --timeout. {said}".strip()
        return Failure(f"HTTP {outcome.status}", said, passing=outcome.may_pass)

    def _remedy(self, exchange: Exchange) -> str | None:
        """What the user must do before any request can succeed, if anything."""
        if exchange.is_out_of_credit:
            return "The account is out of credit. Add some and repeat the command, which keeps the answers so far"
        if exchange.is_unsupported:
            return "The model cannot take these requests. Serve one that can, or transcribe audio for it with --asr"
        if exchange.status == 404:
            return "Check the model's name and the URL"
        if exchange.status not in (401, 403) or exchange.is_moderated:
            return None
        if self.variable:
            return f"Set {self.variable} to a key that it accepts"
        return "No key was sent. Name the variable that holds this server's key with --api-key-env"

    def without_secrets(self, text: str) -> str:
        """A server's words without the keys that it was sent, which it may repeat whole or in part."""
        in_the_address = [self.url.password, *(value for _, value in parse_qsl(self.url.query))]
        for secret in filter(None, [self.key, *in_the_address, *secrets_in(self.options.extra_body)]):
            pieces = {secret[at : at + 8] for at in range(max(1, len(secret) - 7))}
            text = " ".join("[key]" if any(piece in word for piece in pieces) else word for word in text.split())
        return text
