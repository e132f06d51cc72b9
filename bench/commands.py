"""Time every command and API call that needs no model, on the real data and on ten times as much."""

import os
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from spokenqa.common.files import cache_folder
from timing import SPOKENQA, measure, median, row

HERE = Path(__file__).resolve().parent
ABOUT = "--name Mine --authors Me --training-data None --overwrite"

# Each command on the real data, and on ten times the questions or on 200 entries.
COMMANDS = {
    "--help": ("--help", None),
    "demo": ("demo", None),
    "score meeqa": ("score meeqa a.json --split test", "score large-gold.json large-a.json"),
    "score meeqa --json": ("score meeqa a.json --split test --json", "score large-gold.json large-a.json --json"),
    "score meeqa --align": ("score meeqa a.json --split test --align", "score large-gold.json large-a.json --align"),
    "score meeqa --csv": (
        "score meeqa a.json --split test --csv o.csv",
        "score large-gold.json large-a.json --csv o.csv",
    ),
    "score meeqa --html": (
        "score meeqa a.json --split test --html o.html",
        "score large-gold.json large-a.json --html o.html",
    ),
    "score heysquad-human": ("score heysquad-human spoken.json", None),
    "compare meeqa": ("compare meeqa a.json b.json --split test", "compare large-gold.json large-a.json large-b.json"),
    "export meeqa": ("export meeqa --split test -o o.jsonl", "export large-gold.json -o o.jsonl"),
    "run meeqa next-speaker": (
        "run meeqa next-speaker --split test -o o.json",
        "run large-gold.json next-speaker -o o.json",
    ),
    "wer heysquad-human": ("wer heysquad-human", None),
    "build": ("build -o site", "build -o site-200 --submissions board-200"),
    "submit": (
        f"submit mine --benchmark meeqa --split test --predictions a.json {ABOUT}",
        f"submit mine --benchmark meeqa --split test --predictions a.json {ABOUT} --submissions board-200",
    ),
    "check, one entry": ("check mine", "check mine --submissions board-200"),
}
CALLS = {
    "score": "spokenqa.score(gold, a, split).f1_ci",
    "score, to_pandas": "spokenqa.score(gold, a, split).to_pandas()",
    "human": "spokenqa.human(gold, split).f1_ci",
    "compare": "spokenqa.compare({f: spokenqa.score(gold, f, split) for f in (a, b)})",
    "questions": "spokenqa.questions(gold, split)",
    "load_dataset": "spokenqa.load_dataset(gold, split)",
}
CALLER = """
import sys, time, spokenqa
gold, split, a, b = sys.argv[1:]
for _ in range(2):
    started = time.perf_counter()
    {}
    print(f"{{time.perf_counter() - started:.2f}} s")
"""


def evict() -> None:
    """Empty the cache of parsed benchmarks, and drop inputs and larger libraries from the page cache."""
    shutil.rmtree(cache_folder() / "parsed", ignore_errors=True)
    names = ("numpy", "pandas", "rapidfuzz", "msgspec", "jinja2", "click", "yaml", "spokenqa")
    folders = [Path(find_spec(name).origin).parent for name in names]  # type: ignore[union-attr, arg-type]
    folders += [Path(os.environ.get("SPOKENQA_DATA") or cache_folder()), Path("submissions")]
    for path in [*Path().glob("*.json"), *(path for folder in folders for path in folder.rglob("*") if path.is_file())]:
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def megabytes(folder: str) -> float:
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def against_json_load() -> None:
    mixed = Path(os.environ.get("SPOKENQA_CASES", "")) / "predictions/meeqa-test-mixed.json"
    score = (SPOKENQA, "score", "meeqa", mixed if mixed.is_file() else "a.json", "--split", "test")
    read = (sys.executable, "-c", "import json; json.load(open('test_data.json'))")
    ours, floor = (
        sorted(times)[7] for times in zip(*[(measure(*score), measure(*read)) for _ in range(15)], strict=True)
    )
    print(f"score meeqa: {ours}. json.load alone: {floor}. Ratio {ours.seconds / floor.seconds:.2f}.\n")


def main() -> None:
    measure(sys.executable, HERE / "generate.py", Path.cwd())
    shutil.copytree(HERE.parent / "submissions", "submissions")
    os.sync()
    against_json_load()
    row("Command", "Cold", "Warm", "Large")
    for name, (real, large) in COMMANDS.items():
        evict()
        cold, warm = measure(SPOKENQA, *real.split()), median(3, SPOKENQA, *real.split())
        row(f"`{name}`", f"{cold.seconds:.2f} s", warm, measure(SPOKENQA, *large.split()) if large else "")
    measure(SPOKENQA, "build", "-o", "site-20", "--submissions", "board-20")
    print(f"\nSite of 20 entries: {megabytes('site-20'):.0f} MB. Of 200: {megabytes('site-200'):.0f} MB.\n")
    row("Call", "First", "Again", "Large, first")
    for name, call in CALLS.items():
        real = measure(sys.executable, "-c", CALLER.format(call), "meeqa", "test", "a.json", "b.json")
        large = measure(
            sys.executable, "-c", CALLER.format(call), "large-gold.json", "dev", "large-a.json", "large-b.json"
        )
        first, again = real.output.splitlines()
        row(
            f"`{name}`",
            f"{first}, {real.megabytes:,.0f} MB",
            again,
            f"{large.output.splitlines()[0]}, {large.megabytes:,.0f} MB",
        )
    print("\n" + measure(sys.executable, HERE / "pages.py", "site", "site-200").output)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
