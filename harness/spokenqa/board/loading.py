"""Load many entries. Where they have not been scored yet, other processes start from the far end and fill the cache."""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.board.entries import Entry, load_entry

_WORTH_A_PROCESS = 12
_MOST_HELPERS = 7


def load_entries(folder: Path, chosen: Sequence[str], only: Collection[str] | None = None) -> Iterator[Entry]:
    with ExitStack() as helpers:
        new = 0
        for done, slug in enumerate(chosen, 1):
            yield (entry := load_entry(folder, slug, only))
            new += entry.newly_scored
            if entry.newly_scored and new == 2:  # One new entry is the usual case, and needs no help.
                left = chosen[done:][::-1]
                count = min((os.cpu_count() or 1) - 1, _MOST_HELPERS, len(left) // _WORTH_A_PROCESS)
                for first in range(count):
                    job = json.dumps([str(folder), left[first::count], only and list(only)])
                    command = [sys.executable, "-P", "-m", __name__]
                    helper = helpers.enter_context(
                        subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
                    )
                    helpers.callback(helper.kill)
                    print(job, file=helper.stdin, flush=True)


if __name__ == "__main__":
    gc.disable()
    where, share, keys = json.loads(input())
    with benchmarks.board_of(Path(where)):
        for name in share:
            load_entry(Path(where), name, keys)
