"""The pages that `score --html` and `compare --html` write."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spokenqa.board.site.clips import ClipFolder
from spokenqa.board.site.tracks import run_of, shown_answers, shown_protocols, table_of, track_key, track_of
from spokenqa.common.console import note
from spokenqa.common.errors import InputError
from spokenqa.results.comparison import Comparison
from spokenqa.results.scored import Scored
from spokenqa.runs.outputs import Output
from spokenqa_leaderboard.model import Entry, Run, Table
from spokenqa_leaderboard.site import render_report


class _Page:
    """A report while its systems are added."""

    def __init__(self, path: Path, recordings: Path | None) -> None:
        self.path, self.recordings = path, recordings
        self.clips = ClipFolder(path)
        self.runs: list[tuple[Scored, Run]] = []
        self.notices: list[str] = []

    def run(self, entry: Entry, results: list[Scored]) -> Run:
        """A system's run with its clips. Those that cannot be had are left out, and the page says why."""
        result = results[0]
        answers = dict(zip(result.gold.by_id, shown_answers(result), strict=True))
        if result.predictions and result.condition.source.is_audio:
            try:
                for key, address in self.clips.questions(result, self.recordings):
                    answers[key].clip = address
            except InputError as error:
                self.notices.append(f"The report lacks clips of the questions that {entry.name} heard. {error}")
        if result.predictions:
            try:
                for key, address in self.clips.replies(result):
                    answers[key].reply_clip = address
            except InputError as error:
                self.notices.append(f"The report lacks spoken replies of {entry.name}. {error}")
        return run_of(entry, results, label="submitted", answers=list(answers.values()), facts=_facts(result))

    def _table(self) -> Table:
        by_track = defaultdict(list)
        for result, run in self.runs:
            by_track[track_key(result.gold, result.condition)].append((result, run))
        tracks = []
        for pairs in by_track.values():
            first = pairs[0][0]
            tracks.append(track_of(first.gold, first.condition, [run for _, run in pairs], with_text=True))
        closed_book = all(result.condition.closed_book for result, _ in self.runs)
        return table_of(self.runs[0][0].gold, tracks, closed_book=closed_book)

    def write(self, comparison: str | None = None, opening: Sequence[str] = ()) -> None:
        page = render_report(self._table(), notices=self.notices, comparison=comparison, opening=opening)
        Output(self.path).write(page)
        self.clips.remove_unused()
        for notice in self.notices:
            note(notice)
        if self.clips.used:
            note(f"The report's audio is in {self.clips.path}. Keep that folder beside it.")


def _facts(result: Scored) -> dict[str, str]:
    if result.predictions is None:
        return {}
    counts = {"Missing": result.missing, "Unplaced": result.unplaced, "Other ids ignored": result.ignored}
    facts = {"Abstained": f"{result.abstained:.1f}%"}
    facts |= {name: f"{count:,}" for name, count in counts.items() if count}
    if result.grades:
        facts["Grader"] = result.grades.grader
    return facts


def _entry(result: Scored) -> Entry:
    if result.predictions is None:
        return Entry("report", "Human", description="Each judge is scored against the others.")
    file = Path(result.predictions.name).name
    if result.record:
        description = " ".join([f"From {file}.", *result.record.caveats()])
        return Entry("report", result.record.system, description=description)
    return Entry("report", file)


def write_score_report(path: Path, result: Scored, recordings: Path | None = None) -> None:
    """Write one system's scores and answers. `recordings` is the folder of clips that it heard, if it had its own."""
    page = _Page(path, recordings)
    results = [result.under(protocol) for protocol in shown_protocols(result.gold, result.protocol)]
    page.runs.append((result, page.run(_entry(result), results)))
    page.write()


def write_comparison_report(path: Path, comparison: Comparison, recordings: Path | None = None) -> None:
    """Write what `compare` prints, and each system's answers. Each seed of a system is listed by itself."""
    results = [result for seeds in comparison.seeds.values() for result in seeds]
    Output(path, inputs=[result.predictions.name for result in results if result.predictions]).claim()
    page, first_seeds = _Page(path, recordings), []
    for name, seeds in comparison.seeds.items():
        for number, result in enumerate(seeds, 1):
            entry = Entry(f"system-{len(page.runs) + 1}", name)
            if number == 1:
                first_seeds.append(entry.slug)
            if len(seeds) > 1:
                entry = replace(entry, name=f"{name}, seed {number}")
            scores = {result.protocol: replace(result.scores, main=comparison.main)}
            page.runs.append((result, replace(page.run(entry, [result]), scores=scores)))
    page.write(comparison=comparison._repr_html_(), opening=first_seeds[:2])
