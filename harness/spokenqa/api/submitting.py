"""Add to the board, check its entries, and build its site."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from spokenqa import benchmarks
from spokenqa.api.data import find_benchmark, load_gold
from spokenqa.api.reading import with_side_files, with_threshold
from spokenqa.benchmarks.input import AUDIO
from spokenqa.board import git
from spokenqa.board.checks.checking import add_ranks, find_faults, gold_faults
from spokenqa.board.checks.rerun import spot_check
from spokenqa.board.checks.review import Review
from spokenqa.board.entries.stored import slugs
from spokenqa.board.submitting import new_results
from spokenqa.board.submitting.writer import EntryWriter
from spokenqa.common.console import note
from spokenqa.common.errors import InputError, unknown
from spokenqa.common.files import PathLike
from spokenqa.inputs.tables import FileOrData
from spokenqa.predictions.reading import read_predictions
from spokenqa.runs.outputs import record_of
from spokenqa.systems import own_representation
from spokenqa.systems.request import Request

P = ParamSpec("P")
T = TypeVar("T")


def _on_its_board(job: Callable[P, T]) -> Callable[P, T]:
    """The cards beside the job's `submissions` are benchmarks while it runs."""

    @wraps(job)
    def run(*arguments: P.args, **options: P.kwargs) -> T:
        with benchmarks.board_of(Path(str(options.get("submissions", "submissions")))):
            benchmarks.registry(strict=True)
            return job(*arguments, **options)

    return run


@_on_its_board
def submit(
    slug: str,
    benchmark: str,
    predictions: PathLike | None = None,
    *,
    split: str = "dev",
    representation: str | None = None,
    model: str | None = None,
    no_run: bool = False,
    name: str | None = None,
    authors: str | None = None,
    training_data: str | None = None,
    description: str | None = None,
    links: Mapping[str, str] | None = None,
    trained_on: Sequence[str] = (),
    tuned_on: Sequence[str] = (),
    input: str | None = None,
    closed_book: bool = False,
    replies: bool = False,
    recogniser: str | None = None,
    transcripts: FileOrData | None = None,
    align: bool = False,
    no_answer_scores: FileOrData | None = None,
    threshold_from: PathLike | None = None,
    submissions: PathLike = "submissions",
    overwrite: bool = False,
    ask: Callable[[str], str] | None = None,
    **options: Any,
) -> Review:
    """Add a prediction file or a Hub model to an entry. `ask` is called for each needed field that is missing.

    `options` are those of `run`, for a model.
    """
    if bool(predictions) == bool(model):
        raise InputError("Give either --predictions or --model.")
    request, folder = Request.of(model or "", **options), Path(submissions)
    if model and (input or recogniser or transcripts or closed_book or threshold_from):
        raise InputError("--model reads the released input, with the passage. For another, submit the file of a run.")
    found = find_benchmark(benchmark, split)
    gold = load_gold(found, split, representation or (own_representation(request, found) if model else None))
    about = {"name": name, "authors": authors, "training_data": training_data, "description": description}
    fields = {**about, "trained_on": trained_on, "tuned_on": tuned_on, "links": dict(links or {})}
    entry = EntryWriter(folder, slug, gold, fields, overwrite=overwrite)
    if predictions:
        request.settings.only("a prediction file", "null_threshold")
        if request.settings.null_threshold is not None and not tuned_on:
            raise InputError("Say with --tuned-on where the threshold was chosen, or use --threshold-from.")
        read = read_predictions(
            predictions,
            gold.benchmark,
            gold.split,
            representation,
            transcripts=transcripts,
            replies=replies,
            no_answer_scores=no_answer_scores,
        )
        read = with_threshold(with_side_files(read, predictions), request.settings.null_threshold, threshold_from)
        read = (read.align() if align else read).with_input(input or (AUDIO if recogniser else None), closed_book)
        if read.ignored and gold.benchmark.family and read.input.name != "typed":
            note(f"Warning: {read.ignored:,} other ids suggest that it read typed SQuAD, not this input.")
        new = new_results.from_predictions(read, record_of(Path(predictions)), recogniser)
    else:
        entry.complete(ask)
        entry.validated(new_results.listing(gold))
        new = new_results.from_model(gold, request, leave_to_ci=no_run)
    entry.complete(ask, new.record, tuned_on=new.predictions.tuned_on if new.predictions else None)
    entry.write(new)

    review = find_faults(folder, [slug], base=folder)
    for result in review.results:
        if result.listed.key == new.listed.key and result.predictions and new.predictions:
            review.notes += new_results.score_changes(new.predictions, result.predictions)
    return add_ranks(review, folder)


@_on_its_board
def check(
    entries: Sequence[str] = (),
    *,
    submissions: PathLike = "submissions",
    base: str | None = None,
    rerun: int | None = None,
) -> Review:
    """Check the named entries, or all, as a pull request's check does. They pass if `faults` is empty."""
    folder, chosen = Path(submissions), [Path(name).name for name in entries]
    present = slugs(folder)
    if strangers := [slug for slug in chosen if slug not in present]:
        raise unknown("entry", strangers[0], present)
    with tempfile.TemporaryDirectory() as scratch:
        before = Path(scratch)
        if commit := git.branch_point(folder, base):
            list(git.extract(folder, commit, chosen or ["."], before))
        review = find_faults(folder, chosen or sorted({*present, *slugs(before)}), base=before if commit else None)
        if commit:
            review.faults += gold_faults(git.edited(folder.absolute().parent, commit), review)
    if rerun:
        models = [result for result in review.results if result.listed.rerun and result.predictions]
        if not models:
            raise InputError("--rerun takes an entry that names a Hub model and has stored predictions.")
        for same, tally in (spot_check(result, rerun) for result in models):
            (review.notes if same else review.faults).append(tally)
    return add_ranks(review, folder)


@_on_its_board
def build(
    output: PathLike = "site",
    *,
    submissions: PathLike = "submissions",
    with_text: bool = False,
    url: str | None = None,
    repository: str | None = None,
) -> int:
    """Score every entry and write the static site. Returns the number of entries."""
    from spokenqa.board.site.data import load_board
    from spokenqa.board.site.folder import write_site
    from spokenqa_leaderboard.site import render_site

    if Path(output).resolve().is_relative_to(Path(submissions).resolve()):
        raise InputError(f"{output} lies inside the folder of entries. Choose another -o.")
    if not all(address.startswith(("https://", "http://")) for address in (url, repository) if address):
        raise InputError("--url and --repository must start with https://")
    board = load_board(Path(submissions), with_text=with_text, url=url or None, repository=repository or None)
    write_site(Path(output), render_site(board) | ({".gitignore": b"*\n"} if with_text else {}))
    if with_text:
        note("This site holds text that has no licence. Keep it on your own machine.")
    return len(board.entries)
