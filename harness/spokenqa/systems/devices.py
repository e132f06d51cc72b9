"""Where a model runs."""

import os
from typing import Any

import torch

from spokenqa.common.errors import InputError, quoted


def open_device(name: str | None) -> Any:
    """The named device, or the best one. Call it before any model runs, since oneDNN reads its limits only once."""
    # oneDNN keeps a kernel for every shape that it has seen. Batches come in order of length, so old ones are idle.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    if name is None and torch.cuda.is_available():
        name = f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % torch.cuda.device_count()}"
    try:
        return torch.empty(0, device=name or ("mps" if torch.backends.mps.is_available() else "cpu")).device
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"The device {quoted(name)} is not available here. Try cpu, cuda or mps.") from None
