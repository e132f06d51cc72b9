"""The check of entries. `spokenqa check` and the pull request's comment both come from here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.errors import InputError
from spokenqa.run_record import read_record
from spokenqa.submissions import schema
from spokenqa.submissions.entries import FOLDERS, Loaded, Stored, load_entry, slugs
from spokenqa.submissions.standing import Contender, Standing, copy_flags, standings


@dataclass
class Review:
    faults: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    """Not faults, but things that a maintainer should look at."""
    notes: list[str] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    results: list[Stored] = field(default_factory=list)


def inspect(folder: Path, chosen: Sequence[str], base: Path | None) -> Review:
    """Find the faults. `base` holds these entries as the default branch has them, where it does."""
    review = Review()
    for slug in chosen:
        present = (folder / slug).exists() or (folder / slug).is_symlink()
        entry = load_entry(folder, slug) if present else Loaded(slug)
        review.faults += [*entry.faults, *_label_faults(entry, folder, base)]
        review.results += entry.results
        if entry.submission:
            review.names[slug] = entry.submission.name
    return review


def _label_faults(entry: Loaded, folder: Path, base: Path | None) -> Iterator[str]:
    """Only CI's own commit may make a result reproduced, and nothing may change it afterwards."""
    slug, kept = entry.slug, set()
    before = schema.read(base / slug / schema.FILE)[0] if base else None
    for claim in before.results if before else ():
        assert base and before
        if not is_reproduced(base / slug / claim.file("runs")):
            continue
        kept.add(claim.key)
        for name in (claim.file(kind) for kind in FOLDERS):
            if contents(base / slug / name) != contents(folder / slug / name):
                yield f"{slug}/{name}: this result is reproduced, so it cannot change. Make a new entry."
        now = entry.submission
        if now and (claim not in now.results or now.model != before.model):
            yield f"{slug}/{schema.FILE}: the model and settings of the reproduced {claim.key} cannot change."
    for stored in entry.results:
        if stored.record and stored.record.reproduced_by and stored.claim.key not in kept:
            yield f"{slug}/{stored.claim.file('runs')}: reproduced_by: only CI may write this label. Remove it."


def is_reproduced(record: Path) -> bool:
    try:
        return bool(read_record(record).reproduced_by)
    except InputError:
        return False


def contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() and not path.is_symlink() else None


def place(review: Review, folder: Path) -> Review:
    """Score what was inspected, against the other entries in `folder`."""
    subjects = [Contender(stored, stored.predictions) for stored in review.results if stored.predictions]
    related = {
        f"{benchmark.name}.{subject.predictions.gold.split}"
        for subject in subjects
        for benchmark in benchmarks.BENCHMARKS.values()
        if benchmark.dataset == subject.predictions.gold.benchmark.dataset
    }
    others = [
        Contender(stored, stored.predictions)
        for slug in slugs(folder)
        if related and slug not in review.names
        for stored in load_entry(folder, slug, only=related).results
        if stored.predictions
    ]
    review.standings += standings(subjects, subjects + others)
    review.flags += copy_flags(subjects, subjects + others)
    for stored in review.results:
        if stored.predictions is None:
            review.notes.append(f"{stored.slug} has no predictions for {stored.claim.key} until CI has run its model.")
    return review
