"""Parts of a run: the shard that a user asks for, and the share of one of a launcher's processes."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from spokenqa.common.errors import InputError, quoted

T = TypeVar("T")


class Shard(NamedTuple):
    """Every `of`-th item, from the `number`-th."""

    number: int = 1
    of: int = 1

    def __str__(self) -> str:
        return f"{self.number}/{self.of}"

    @classmethod
    def parse(cls, text: str) -> "Shard":
        parts = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", text)
        if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
            raise InputError(f"{quoted(text)} is not a shard. Write I/N with I from 1 to N, such as 2/4.")
        return cls(int(parts[1]), int(parts[2]))

    def take(self, ids: Sequence[str]) -> Sequence[str]:
        return ids[self.number - 1 :: self.of]


WHOLE = Shard()


def this_process() -> Shard:
    """This process's place among those that `torchrun` or `accelerate launch` started."""
    rank, size = (os.environ.get(name, "") for name in ("RANK", "WORLD_SIZE"))
    launched = "MASTER_ADDR" in os.environ and rank.isdecimal() and size.isdecimal() and int(rank) < int(size)
    if not launched:  # Other programs set RANK too.
        return WHOLE
    return Shard(int(rank) + 1, int(size))


def from_every_process(own: T) -> list[T]:
    """Wait for all of a launcher's processes, and give each one's value. No shared disk is needed."""
    process = this_process()
    if process.of == 1:
        return [own]
    from datetime import timedelta

    import torch.distributed as distributed

    if not distributed.is_initialized():
        distributed.init_process_group("gloo", timeout=timedelta(hours=24))
    values = [own] * process.of
    distributed.all_gather_object(values, own)
    return values
