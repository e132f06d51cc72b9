"""Why one question or clip has no result, while the rest of a run goes on."""

import msgspec


class Failure(msgspec.Struct, frozen=True, omit_defaults=True):
    """An item with no result. It is tried again when the run is repeated."""

    reason: str
    detail: str = ""
    passing: bool = True
    """Whether the same try could succeed later."""

    def __str__(self) -> str:
        if self.detail:
            return f"{self.reason}. {self.detail}"
        return self.reason
