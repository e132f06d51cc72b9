"""Write the inputs of bench/commands.py into a folder: python bench/generate.py FOLDER"""

import json
import random
import sys
import zipfile
from pathlib import Path

from spokenqa import benchmarks
from spokenqa.benchmarks import meeqa
from spokenqa.benchmarks.gold import Gold
from spokenqa.board.entry_writer import EntryWriter
from spokenqa.board.new_results import from_predictions
from spokenqa.inputs.tables import MAX_SPANS
from spokenqa.predictions.predictions import Predictions
from spokenqa.tasks.question import Question
from spokenqa_metrics.answers import Answer, Offsets, answer_text

COPIES = 10
ENTRIES = 200


def guess(question: Question, chance: random.Random) -> Answer:
    """A judge's answer, or a span that starts somewhere in the first 2,000 characters."""
    if chance.random() < 0.5:
        return chance.choice(question.judges)
    start = chance.randrange(min(2000, len(question.context)))
    return (Offsets(start, min(len(question.context), start + chance.randrange(1, 200))),)


def quotes(gold: Gold, seed: int) -> dict[str, str]:
    """Answers as text, some in another case, which are the slowest kind to place."""
    chance = random.Random(seed)
    texts = {q.id: answer_text(q.context, guess(q, chance)) for q in gold.questions}
    return {key: text.upper() if chance.random() < 0.1 else text for key, text in texts.items()}


def main(folder: Path) -> None:
    gold = benchmarks.load("meeqa", "test")
    archive = meeqa.REPOSITORY.fetch("Data/1_pre_only_switch_speaker/test_data.json.zip", None)
    with zipfile.ZipFile(archive) as files:
        rows = json.loads(Path(files.extract("test_data.json", folder)).read_bytes())["data"]
    groups = {row["id"]: gold.by_id[row["id"].rpartition("_")[0]].group for row in rows}
    copies = [
        {**row, "id": f"{i}-{row['id']}", "title": f"{i}-{groups[row['id']]}"} for i in range(COPIES) for row in rows
    ]
    (folder / "large-gold.json").write_text(json.dumps({"data": copies}))
    for seed, name in enumerate("ab"):
        answers = quotes(gold, seed)
        (folder / f"{name}.json").write_text(json.dumps(answers))
        large = {f"{i}-{key}": text for i in range(COPIES) for key, text in answers.items()}
        (folder / f"large-{name}.json").write_text(json.dumps(large))
    (folder / "spoken.json").write_text(json.dumps(quotes(benchmarks.load("heysquad-human"), 0)))

    chance = random.Random(0)
    starts = {q.id: sorted(chance.choices(range(len(q.context)), k=MAX_SPANS)) for q in gold.questions}
    scattered = {key: [{"start": at, "end": at + 1} for at in own] for key, own in starts.items()}
    (folder / "scattered.json").write_text(json.dumps(scattered))

    for number in range(ENTRIES):
        chance = random.Random(number)
        about = {"name": f"Generated {number}", "authors": "The benchmark", "training_data": "None"}
        for gold in (benchmarks.load(*key) for key in (("meeqa", "dev"), ("meeqa", "test"), ("heysquad-human",))):
            answers = Predictions(gold, {q.id: guess(q, chance) for q in gold.questions}, gold.benchmark.input)
            for board in ["board-200"] + ["board-20"] * (number < 20):
                EntryWriter(folder / board, f"entry-{number}", gold, about, overwrite=False).write(
                    from_predictions(answers, None)
                )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
