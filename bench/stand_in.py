"""A chat server with a fixed number of slots and a fixed time for each reply.

Run it as: stand_in.py PORT SLOTS SECONDS queue|refuse. A GET tells what it has served since the last GET.
"""

import asyncio
import json
import sys
import time
from contextlib import suppress
from typing import Any


class StandIn:
    def __init__(self, slots: int, seconds: float, refuses: bool) -> None:
        self.slots, self.seconds, self.refuses = asyncio.Semaphore(slots), seconds, refuses
        self.arrivals: list[float] = []
        self.refused = 0

    async def respond(self, method: bytes, body: bytes) -> tuple[int, dict[str, Any]]:
        if method == b"GET":
            seconds = max(self.arrivals, default=0) - min(self.arrivals, default=0) + self.seconds
            served = {"replies": len(self.arrivals), "seconds": seconds, "refused": self.refused}
            self.arrivals, self.refused = [], 0
            return 200, served
        if self.refuses and self.slots.locked():
            self.refused += 1
            return 429, {"error": {"message": "Too many requests."}}
        async with self.slots:
            self.arrivals.append(time.monotonic())
            await asyncio.sleep(self.seconds)
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "mauve"}}
        usage = {"prompt_tokens": len(body) // 4, "completion_tokens": 1, "total_tokens": len(body) // 4 + 1}
        reply = {"id": "1", "object": "chat.completion", "created": 0, "model": "any"}
        return 200, reply | {"choices": [choice], "usage": usage}

    async def connection(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = head.lower().partition(b"content-length:")[2].partition(b"\r\n")[0]
                status, reply = await self.respond(head.split()[0], await reader.readexactly(int(length or 0)))
                content = json.dumps(reply).encode()
                fields = f"Content-Type: application/json\r\nContent-Length: {len(content)}"
                writer.write(f"HTTP/1.1 {status} -\r\n{fields}\r\n\r\n".encode() + content)
        writer.close()


async def main(port: str, slots: str, seconds: str, when_full: str) -> None:
    stand_in = StandIn(int(slots), float(seconds), refuses=when_full == "refuse")
    server = await asyncio.start_server(stand_in.connection, "127.0.0.1", int(port), backlog=1024)
    print("ready", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
