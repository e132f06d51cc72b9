"""Time `run` and `transcribe` against the alternatives, as whole processes, and check that the answers agree."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from timing import SPOKENQA, Timing, measure

HERE = Path(__file__).resolve().parent
MODELS = ("distilbert/distilbert-base-cased-distilled-squad", "deepset/roberta-base-squad2")
WHISPER = "openai/whisper-base"
MEETING_QUESTIONS = 300
CLIPS = 48
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT_QUESTIONS = 128


def alternative(python: str, name: str, model: str, source: str, batch: int) -> Timing:
    return measure(python, HERE / "alternatives.py", name, model, source, "theirs.json", batch)


def best_batch(python: str, name: str, model: str, sample: str, sizes: tuple[int, ...]) -> int:
    return min(sizes, key=lambda size: float(alternative(python, name, model, sample, size).output))


def figure(key: str, *command: str) -> float:
    return float(json.loads(measure(SPOKENQA, *command, "--json").output)[key])


def agreement(benchmark: str, model: str, *options: str) -> Timing:
    """Run both ways, print how many answers are the same, and return the time of the default way."""
    fast = measure(SPOKENQA, "run", benchmark, model, *options, "-o", "ours.json", "--overwrite")
    plain = measure(
        SPOKENQA, "run", benchmark, model, *options, "-o", "fp32.json", "--precision", "fp32", "--overwrite"
    )
    ours, exact = (json.loads(Path(name).read_text())["predictions"] for name in ("ours.json", "fp32.json"))
    same, calls = sum(ours[key] == exact[key] for key in exact), json.loads(Path("ours.run.json").read_text())
    print(f"{benchmark}, {model}: default {fast}; fp32 {plain}.")
    print(f"{same} of {len(exact)} answers are the same. Close calls: {calls.get('close_calls')}")
    return fast


def heysquad(python: str) -> None:
    measure(SPOKENQA, "export", "heysquad-human", "-o", "all.jsonl")
    Path("sample.jsonl").write_text("\n".join(Path("all.jsonl").read_text().splitlines()[:64]))
    batch = best_batch(python, "qa_pipeline", MODELS[0], "sample.jsonl", (1, 2, 4, 8))
    theirs = alternative(python, "qa_pipeline", MODELS[0], "all.jsonl", batch)
    ours = agreement("heysquad-human", MODELS[0])
    f1 = [figure("f1", "score", "heysquad-human", name) for name in ("theirs.json", "ours.json")]
    print(f"Pipeline at batch {batch}: {theirs}, F1 {f1[0]:.2f} against {f1[1]:.2f}.")
    print(f"Ratio {theirs.seconds / ours.seconds:.2f}.")
    agreement("heysquad-human", MODELS[1])


def meeqa(python: str) -> None:
    sample = f"""
import json, spokenqa.benchmarks as b
questions = b.load("meeqa", "test").questions[::9][:{MEETING_QUESTIONS}]
open("ids.txt", "w").write("\\n".join(q.id for q in questions))
open("rows.jsonl", "w").write("\\n".join(json.dumps(q.asked()) for q in questions for _ in q.judges))
"""
    measure(sys.executable, "-c", sample)
    subset = ("--split", "test", "--ids", "ids.txt")
    theirs = alternative(sys.executable, "paper_recipe", MODELS[0], "rows.jsonl", 8)
    ours = agreement("meeqa", MODELS[0], *subset)
    f1 = [figure("f1", "score", "meeqa", name, *subset) for name in ("theirs.json", "ours.json")]
    print(
        f"The paper's recipe: {theirs}, F1 {f1[0]:.2f} against {f1[1]:.2f}. Ratio {theirs.seconds / ours.seconds:.2f}."
    )
    agreement("meeqa", MODELS[1], *subset)


def chat(python: str) -> None:
    """On whole passages, as a full run has them, and on a sample in which hardly two questions share one."""
    measure(SPOKENQA, "export", "heysquad-human", "-o", "all.jsonl")
    measure(SPOKENQA, "export", "heysquad-human", "--limit", CHAT_QUESTIONS, "-o", "spread.jsonl")
    lines = Path("all.jsonl").read_text().splitlines()
    Path("sample.jsonl").write_text("\n".join(lines[:32]))
    Path("passages.jsonl").write_text("\n".join(lines[-CHAT_QUESTIONS:]))
    batch = best_batch(python, "lm_eval", CHAT, "sample.jsonl", (8, 16, 32))
    for name in ("passages.jsonl", "spread.jsonl"):
        theirs = alternative(python, "lm_eval", CHAT, name, batch)
        options = ("--ids", "theirs.json", "--max-answer-tokens", 30, "--overwrite")
        ours = measure(SPOKENQA, "run", "heysquad-human", CHAT, *options, "-o", "ours.json")
        replies = [json.loads(Path(file).read_text()) for file in ("theirs.json", "ours.raw.json")]
        same = sum(reply == replies[1][key] for key, reply in replies[0].items())
        print(
            f"{name}: lm-eval at batch {batch}: {theirs}. run: {ours}. {same} of {CHAT_QUESTIONS} replies are the same."
        )
        print(f"Ratio {theirs.seconds / ours.seconds:.2f}.")


def whisper(python: str) -> None:
    measure(sys.executable, HERE / "speak.py", "heysquad-human", CLIPS, "clips")
    alternative(python, "convert_whisper", WHISPER, "converted", 1)
    theirs = alternative(python, "faster_whisper", "converted", "clips", 1)
    ours = measure(
        SPOKENQA, "transcribe", "heysquad-human", WHISPER, "--audio", "clips", "-o", "ours.json", "--overwrite"
    )
    wer = [figure("wer_mean", "wer", "heysquad-human", name, "--ids", name) for name in ("theirs.json", "ours.json")]
    print(f"faster-whisper: {theirs}, WER {wer[0]:.4f}. transcribe: {ours}, WER {wer[1]:.4f}.")
    print(f"Ratio {theirs.seconds / ours.seconds:.2f}.")


PARTS = {"heysquad": heysquad, "meeqa": meeqa, "chat": chat, "whisper": whisper}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pipeline-python", type=Path, required=True, help="A Python that has transformers 4.57.")
    parser.add_argument("--peers-python", type=Path, required=True, help="A Python that has the other peers.")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    pipeline_python, peers_python = str(arguments.pipeline_python.absolute()), str(arguments.peers_python.absolute())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for model in (*MODELS, CHAT):  # Download the weights before anything is timed.
            measure(SPOKENQA, "run", "sample-typed", model, "--limit", 1, "-o", "warm.json", "--overwrite")
        for name in [arguments.only] if arguments.only else PARTS:
            PARTS[name](pipeline_python if name == "heysquad" else peers_python)
