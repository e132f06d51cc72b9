"""The `spokenqa` command. Options in, the API called, text out."""

import atexit
import gc
import io
import os
import sys
from typing import Any

import click

from spokenqa.cli import (
    benchmarks_command,
    board_commands,
    ci_commands,
    run_commands,
    score_commands,
    speech_commands,
    table_command,
    train_command,
)
from spokenqa.cli.help import SectionedGroup
from spokenqa.common.errors import InputError


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(SectionedGroup):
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


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="spokenqa")
def cli() -> None:
    """Score spoken question answering on MeeQA, HeySQuAD or your own questions.

    BENCHMARK is meeqa, heysquad-human, heysquad-machine, heysquad-text, another name that `spokenqa benchmarks`
    lists, or the path of your own gold file or card.
    """


cli.add_section("Start here", [board_commands.demo, benchmarks_command.benchmarks])
cli.add_section("Get answers", [run_commands.run, score_commands.export, run_commands.merge, train_command.train])
cli.add_section("Score them", [score_commands.score, score_commands.compare, table_command.table])
cli.add_section("Recognise speech", [speech_commands.transcribe, speech_commands.wer])
cli.add_section("The leaderboard", [board_commands.submit, board_commands.check, board_commands.build])
cli.add_command(speech_commands.similarity)
cli.add_command(ci_commands.ci)


def main() -> None:
    gc.set_threshold(50_000)  # Importing torch would otherwise spend half a second on collecting.
    atexit.register(gc.freeze)
    if sys.argv[1:2] in (["score"], ["compare"], ["table"], ["export"], ["build"]):
        gc.disable()  # These make many small objects and few cycles, so collecting only costs time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Their matrices are too small to gain from threads.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():  # Windows would use its own code page.
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    cli(prog_name="spokenqa")
