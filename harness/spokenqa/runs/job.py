"""One worker's responses to some items, kept in one output. `run` and `transcribe` both go through here.

A response is reused when the system and the item's digest are the same, and only then.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import msgspec

from spokenqa.benchmarks.gold import Gold
from spokenqa.common.console import note
from spokenqa.common.errors import InputError
from spokenqa.common.files import fingerprint
from spokenqa.conditions.condition import Condition
from spokenqa.conditions.item import Item
from spokenqa.runs.journal import work_with_journal
from spokenqa.runs.outputs import Output, partial_folder, record_of
from spokenqa.runs.saved import ResponseFile, SavedResponse, read_response_file, reusable, system_of
from spokenqa.runs.shards import Shard, from_every_process, this_process
from spokenqa.runs.spoken_replies import remove_other_audio
from spokenqa.systems.record import RunRecord, Usage, library_versions
from spokenqa.systems.worker import Worker
from spokenqa.tasks.response import Response, failed

Rebuild = Callable[[RunRecord], Mapping[str, Response] | None]
"""Reads the responses out of an output that has no file of them. It gives None if they answer other items."""


@dataclass(frozen=True)
class Assignment:
    """Which questions a worker gets, and in what form."""

    gold: Gold
    condition: Condition
    shard: Shard

    @property
    def ids(self) -> list[str]:
        return list(self.shard.take(list(self.gold.by_id)))

    @property
    def benchmark(self) -> str | None:
        if self.gold.benchmark.is_bare_file:
            return None
        return f"{self.gold.key}.{self.gold.representation}"

    @property
    def outline(self) -> list[object]:
        """The condition, less the clips and transcripts, which count item by item."""
        return [self.condition.source.is_audio, self.condition.form.has_clip, self.condition.options()]


def questions_fingerprint(gold: Gold) -> str:
    return fingerprint([gold.checksum, gold.subset_tag])[:16]


class Job:
    """One worker's work on one output.

    Making one refuses an output that holds other work, so make it inside `output.locked()`.
    """

    def __init__(self, worker: Worker, assignment: Assignment, output: Output) -> None:
        self.worker, self.assignment, self.output = worker, assignment, output
        self.record = worker.record
        self.record.inputs = questions_fingerprint(assignment.gold)
        self.record.steps = assignment.condition.options()
        if assignment.condition.form.has_clip:
            self.record.audio = assignment.condition.source.clips
        if assignment.shard.of > 1:
            self.record.shard = str(assignment.shard)
        run = [self.record.identity(), assignment.outline, self.record.shard, library_versions()]
        self._journal_name = fingerprint(run)[:16]
        self.earlier: RunRecord | None = None
        self._kept: dict[str, SavedResponse] = {}
        self._without_digests = False
        self._digests: dict[str, str] = {}
        output.refuse_inputs(with_side_files=True)
        self._found = record_of(output.path)
        if not self._found or output.overwrite or self._found.kind == "baseline":
            output.claim(with_side_files=True)
        elif difference := self._continue_from(self._found):
            output.claim(with_side_files=True, difference=difference)

    def _continue_from(self, earlier: RunRecord) -> str | None:
        """Take up the run that the output holds, or say how it differs from this one."""
        ours, assignment = self.record, self.assignment
        if names := ours.differences(earlier):
            return f"another {names[0]}"
        if ours.recogniser and earlier.recogniser and ours.recogniser.differences(earlier.recogniser):
            return "another recogniser"
        if ours.shard != earlier.shard:
            return "another shard"
        file = read_response_file(self.output.path, earlier)
        if file is None:
            if ours.given() != earlier.given():
                return "other questions"
            self.earlier, self._without_digests = earlier, True
            return None
        if file.condition != assignment.outline:
            return "another condition"
        ids, answered = set(assignment.ids), {saved.id for saved in file.current}
        left_out = (answered - ids) & (assignment.gold.whole or assignment.gold).by_id.keys()
        elsewhere = file.benchmark and assignment.benchmark and file.benchmark != assignment.benchmark
        if elsewhere or (left_out and not ours.shard) or (answered and answered.isdisjoint(ids)):
            return "other questions"
        if earlier.questions == len(file.current):
            self._refuse_a_finished_function()
        self.earlier, self._kept = earlier, reusable([*file.superseded, *file.current])
        return None

    def _refuse_a_finished_function(self) -> None:
        if self.record.kind == "function":
            raise InputError(
                f"{self.output.path} holds a finished run of {self.record.system}. spokenqa cannot tell whether a "
                "function would answer the same today. Pass --overwrite to run it again, or choose another file."
            )

    def responses(self, items: Mapping[str, Item], rebuild: Rebuild) -> dict[str, Response]:
        """The response to each item, by question id. Only those that the output lacks are asked for."""
        digests = {key: item.digest for key, item in items.items()}
        if self.earlier and self._without_digests:
            self._adopt(rebuild(self.earlier), digests)
        known = {key: self._kept[digest].response for key, digest in digests.items() if digest in self._kept}
        if known and len(known) == len(items):
            note(f"Reusing {self.output.path}, which holds this run. Pass --overwrite to run it again.")
        elif known:
            note(f"Resuming: {len(known):,} of {len(items):,} are already in {self.output.path}.")

        process = this_process()
        share = {digests[key]: items[key] for key in process.take(list(items)) if key not in known}
        journal = partial_folder(self.output.path) / f"{self._journal_name}.{process.number}.jsonl"
        parts = from_every_process(work_with_journal(self.worker, share, journal, self.output.path))
        new = {key: response for part in parts for key, response in part.responses.items() if key not in known}
        self._account(new, seconds=max(part.seconds for part in parts))
        self._digests = digests
        return {key: known.get(key) or new[key] for key in items if key in known or key in new}

    def _adopt(self, responses: Mapping[str, Response] | None, digests: Mapping[str, str]) -> None:
        """Take up responses that were saved without digests. The record has shown that they answer these questions."""
        if responses is None:
            self.earlier = None
            self.output.claim(with_side_files=True, difference="other questions")
            return
        if responses.keys() >= set(self.assignment.ids):
            self._refuse_a_finished_function()
        saved = (SavedResponse(key, digests[key], response) for key, response in responses.items() if key in digests)
        self._kept = reusable(saved)

    def _account(self, new: Mapping[str, Response], seconds: float) -> None:
        """Put into the record what the work took. Without new work, the earlier record's figures stand."""
        ours, earlier = self.record, self.earlier
        succeeded = sum(not response.failure for response in new.values())
        if earlier and not succeeded:
            given = {name: getattr(ours, name) for name in ("inputs", "audio", "steps", "recogniser")}
            self.record = msgspec.structs.replace(earlier, **given)
            return
        ours.finish(per_second=succeeded / max(seconds, 1e-6), processes=this_process().of)
        if ours.kind in ("generative", "endpoint"):
            spent = (Usage(own.prompt_tokens, own.completion_tokens, int(own.cut)) for own in new.values())
            before = Usage()
            if earlier and earlier.usage:
                before = earlier.usage
            ours.usage = sum(spent, before)

    def save(
        self, content: bytes, responses: Mapping[str, Response], views: Mapping[str, bytes], *, answered: int
    ) -> None:
        """Write the output with its record and responses. A run in which everything failed replaces nothing."""
        self.record.questions, self.record.output_sha256 = answered, fingerprint(content)
        self.record.summarise(responses.values())
        current = [SavedResponse(key, self._digests[key], response) for key, response in responses.items()]
        worth_keeping = reusable(current)
        has_news = self.record != self.earlier or self._without_digests or worth_keeping.items() - self._kept.items()
        if this_process().number == 1 and has_news and (worth_keeping or not self.assignment.ids):
            if not self._found or record_of(self.output.path) != self._found:
                self.output.claim(with_side_files=True)  # Something else may have written there meanwhile.
            file, side_files = self._response_file(current), dict(views)
            if self.record.kind != "baseline":
                side_files["responses"] = file.encode()
            self.output.write_run(content, self.record, side_files)
            remove_other_audio((saved.response for saved in file.current + file.superseded), self.output.path)
        from_every_process(None)  # No process may drop its journal before the first has written the output.
        for journal in partial_folder(self.output.path).glob(f"{self._journal_name}.*"):
            journal.unlink(missing_ok=True)

    def _response_file(self, current: list[SavedResponse]) -> ResponseFile:
        in_use, asked = {saved.digest for saved in current}, {saved.id for saved in current}
        unasked = [SavedResponse(key, "", failed("not asked")) for key in self.assignment.ids if key not in asked]
        return ResponseFile(
            format=1,
            system=system_of(self.record),
            benchmark=self.assignment.benchmark,
            condition=self.assignment.outline,
            current=current + unasked,
            superseded=[saved for digest, saved in self._kept.items() if digest not in in_use],
        )
