"""The commands that the GitHub workflows run, from the root of the default branch."""

from pathlib import Path

import click

from spokenqa.cli import options

_shards = click.option("--shards", type=options.FOLDER, default="shards", help="The folder of the model jobs' files.")


@click.group()
def ci() -> None:
    """Steps of the GitHub workflows."""


@ci.command()
def plan_pull() -> None:
    """Check a pull request, and list the model jobs that it needs."""
    from spokenqa.board.ci import github, pulls

    github.set_output("jobs", pulls.plan(Path.cwd()))


@ci.command()
def plan_main() -> None:
    """List the model jobs that a push or a maintainer asks for."""
    from spokenqa.board.ci import github, reproducing

    github.set_output("jobs", reproducing.plan(Path.cwd()))


@ci.command()
@_shards
def run_shard(shards: Path) -> None:
    """Run the job that the variable JOB describes."""
    from spokenqa.board.ci.github import variable
    from spokenqa.board.ci.matrix import run_job

    run_job(variable("JOB"), shards)


@ci.command()
@_shards
def comment(shards: Path) -> None:
    """Post a pull request's scores or faults."""
    from spokenqa.board.ci import pulls

    if not pulls.comment(Path.cwd(), shards):  # The status says so. A job that fails means that none was posted.
        click.echo("The check found faults. They are in the pull request's comment.")


@ci.command()
@_shards
def store(shards: Path) -> None:
    """Commit the model jobs' predictions as reproduced."""
    from spokenqa.board.ci import reproducing

    reproducing.store(Path.cwd(), shards)
