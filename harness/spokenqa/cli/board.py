"""The commands `demo`, `submit`, `check` and `build`."""

import sys
from pathlib import Path
from typing import Any

import click

from spokenqa.cli import options
from spokenqa.console import note
from spokenqa.errors import InputError, unknown


def _build(submissions: Path, output: Path, **about: Any) -> None:
    from spokenqa.board import load_board
    from spokenqa.site_folder import write_site
    from spokenqa_leaderboard.site import render_site

    board = load_board(submissions, **about)
    write_site(output, render_site(board))
    click.echo(f"Built {len(board.entries):,} entries. Open {(output / 'index.html').resolve().as_uri()}")


@click.command()
@click.option("-o", "--output", type=options.FOLDER, default="demo", help="Where to write the site.")
def demo(output: Path) -> None:
    """Score toy systems on an invented sample and build its site."""
    import tempfile

    from spokenqa.demo import write_entries
    from spokenqa.reports.review import print_review
    from spokenqa.submissions.entries import slugs
    from spokenqa.submissions.review import inspect, place

    with tempfile.TemporaryDirectory() as scratch:
        write_entries(folder := Path(scratch))
        click.echo("The questions and answers of this sample are invented. Its scores are not benchmark results.")
        review = place(inspect(folder, slugs(folder), None), folder)
        review.standings.sort(key=lambda standing: (str(standing.result.gold), -(standing.result.f1 or 0)))
        print_review(review)
        _build(folder, output)


def _address(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value and not value.startswith(("https://", "http://")):
        raise click.BadParameter("it must start with https://")
    return value or None


@click.command()
@click.option("-o", "--output", type=options.FOLDER, default="site", help="Where to write the site.")
@options.submissions
@click.option("--with-text", is_flag=True, help="Include MeeQA's text in the browser. Do not publish the result.")
@click.option("--url", callback=_address, help="Where the site will be published, for badges and citations.")
@click.option("--repository", callback=_address, help="The address of the board's repository.")
def build(output: Path, submissions: Path, **about: Any) -> None:
    """Score every entry and write the static site."""
    if output.resolve().is_relative_to(submissions.resolve()):
        raise InputError(f"{output} lies inside the folder of entries. Choose another -o.")
    _build(submissions, output, **about)
    if about["with_text"]:
        note("This site holds text that has no licence. Keep it on your own machine.")


@click.command()
@click.argument("chosen", nargs=-1, metavar="[SLUG ...]")
@options.submissions
@click.option("--base", metavar="REF", help="The branch that the pull request would go to.  [default: main]")
@click.option("--rerun", type=options.COUNT, metavar="N", help="Also rerun each model on N random questions.")
def check(chosen: tuple[str, ...], submissions: Path, base: str | None, rerun: int | None) -> None:
    """Check entries as a pull request's check does."""
    import tempfile

    from spokenqa.reports.review import print_review
    from spokenqa.submissions import git
    from spokenqa.submissions.entries import slugs
    from spokenqa.submissions.rerun import newly_awaiting, size_faults, spot_check
    from spokenqa.submissions.review import inspect, place

    present, chosen = slugs(submissions), tuple(Path(name).name for name in chosen)
    if strangers := [slug for slug in chosen if slug not in present]:
        raise unknown("entry", strangers[0], present)
    with tempfile.TemporaryDirectory() as scratch:
        if commit := git.branch_point(submissions, base):
            list(git.extract(submissions, commit, chosen or ["."], Path(scratch)))
        review = inspect(submissions, chosen or sorted({*present, *slugs(Path(scratch))}), Path(scratch))
        review.faults += size_faults(newly_awaiting(review.results, submissions, Path(scratch)))
    models = [stored for stored in review.results if stored.claim.rerun and stored.predictions]
    if rerun and not models:
        raise InputError("--rerun takes an entry that names a Hub model and has stored predictions.")
    for stored in models if rerun else ():
        same, tally = spot_check(stored, rerun or 0)
        (review.notes if same else review.faults).append(tally)
    print_review(place(review, submissions))
    if review.faults:
        raise InputError(f"The check found {len(review.faults):,} fault{'s' * (len(review.faults) > 1)}.")
    click.echo("The check passed.")


@click.command()
@click.argument("slug")
@click.option("--benchmark", required=True)
@options.together(options.split, options.representation)
@click.option("--predictions", type=options.FILE, help="Any file that score reads.")
@click.option("--model", help="A Hub model. It is pinned to its commit and run here, and CI runs it again.")
@click.option("--no-run", is_flag=True, help="With --model: leave the run to CI.")
@click.option("--name", help="The system's name on the board.")
@click.option("--authors")
@click.option("--training-data", help="What the system was trained on, in a sentence.")
@click.option("--description")
@click.option("--link", multiple=True, metavar="NAME=URL", help="Such as paper=https://...; repeat for more.")
@click.option("--trained-on", multiple=True, metavar="B.SPLIT", help="An evaluation split in the training data.")
@click.option("--tuned-on", multiple=True, metavar="B.SPLIT", help="An evaluation split that choices were made on.")
@click.option("--input", "given", help="HeySQuAD: audio, if the system did not read the released transcripts.")
@click.option("--recogniser", help="The speech recogniser, if the system had its own.")
@options.together(options.transcripts, options.align, options.submissions)
@click.option("--overwrite", is_flag=True, help="Replace what the entry already has.")
@options.together(options.model, options.reading)
def submit(slug: str, benchmark: str, split: str, representation: str | None, submissions: Path, **rest: Any) -> None:
    """Add a result to submissions/SLUG, ready for a pull request."""
    import shlex

    from spokenqa.reports.review import print_review
    from spokenqa.submissions.offers import file_offer, model_offer, score_changes
    from spokenqa.submissions.review import inspect, place
    from spokenqa.submissions.schema import Claim
    from spokenqa.submissions.submit import Draft
    from spokenqa.systems.request import Request

    if bool(rest["predictions"]) == bool(rest["model"]):
        raise InputError("Give either --predictions or --model.")
    settings = options.take_settings(rest)
    if rest["model"] and any(rest[name] for name in ("given", "recogniser", "transcripts")):
        raise InputError("--model reads the released input. For audio, use run --asr and submit its file.")
    gold = options.load_gold(benchmark, split, representation)
    fields = {
        name: rest[name] for name in ("name", "authors", "training_data", "description", "trained_on", "tuned_on")
    }
    fields["links"] = dict(
        link.split("=", 1) if "=" in link.partition("://")[0] else ("link", link) for link in rest["link"]
    )
    draft, ask = (
        Draft(submissions, slug, gold, fields, rest["overwrite"]),
        click.prompt if sys.stdin.isatty() else None,
    )
    if rest["model"]:
        draft.complete(ask, {})
        draft.validated(Claim(gold.benchmark.name, gold.split, gold.benchmark.input))
        request = Request(rest["model"], rest["revision"], settings, rest["precision"], rest["device"])
        offer = model_offer(gold, request, rest["no_run"])
    else:
        settings.only("a prediction file")
        offer = file_offer(
            gold,
            representation,
            **{name: rest[name] for name in ("predictions", "transcripts", "given", "recogniser", "align")},
        )
    draft.complete(ask, offer.fields)
    draft.write(offer)

    review = inspect(submissions, [slug], submissions)
    for stored in review.results:
        if stored.claim.key == offer.claim.key and stored.predictions and offer.predictions:
            review.notes += score_changes(offer.predictions, stored.predictions)
    print_review(place(review, submissions))
    commands = (
        ["git", "switch", "-c", f"submit-{slug}"],
        ["git", "add", "--", str(submissions / slug)],
        ["git", "commit", "-m", f"Add {slug} on {gold}"],
        ["git", "push", "-u", "origin", f"submit-{slug}"],
    )
    click.echo(f"Wrote {submissions / slug}. Run these, then open a pull request:")
    click.echo("\n".join("  " + shlex.join(command) for command in commands))
