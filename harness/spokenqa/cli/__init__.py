"""The `spokenqa` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from spokenqa.cli import board, ci, running, scoring, speech, training
from spokenqa.errors import InputError


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from None
        except MemoryError:
            raise _BadInput("This machine ran out of memory. Free some, or use a smaller input.") from None
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = f"Could not read or write {error.filename or 'a file'}: {error.strerror or error}"
            raise _BadInput(f"{cause}. Fix that, and repeat the command.") from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="spokenqa")
def cli() -> None:
    """Score spoken question answering on MeeQA and HeySQuAD.

    BENCHMARK is meeqa, heysquad-human, heysquad-machine, heysquad-text, heysquad-human-full, or the path of your
    own gold file in SQuAD or MeeQA format.
    """


for command in (
    board.demo,
    scoring.score,
    scoring.export,
    running.run,
    running.merge,
    scoring.compare,
    board.submit,
    board.check,
    board.build,
    speech.transcribe,
    speech.wer,
    speech.similarity,
    training.train,
    ci.ci,
):
    cli.add_command(command)


def main() -> None:
    if sys.argv[1:2] in (["score"], ["compare"], ["export"]):
        gc.disable()  # These make many small objects and no cycles, so collecting only costs time.
        atexit.register(gc.freeze)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Their matrices are too small to gain from threads.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    cli(prog_name="spokenqa")
