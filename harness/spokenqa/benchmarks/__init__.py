"""The benchmark registry. A new benchmark is one file and one line here."""

from functools import lru_cache
from pathlib import Path

from spokenqa.benchmarks import heysquad, heysquad_full, meeqa, sample
from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.benchmarks.download import data_folder
from spokenqa.benchmarks.gold import Gold
from spokenqa.benchmarks.own import own_benchmark
from spokenqa.common.errors import InputError, unknown
from spokenqa.common.files import PathLike
from spokenqa.inputs.gold_files import read_gold

BENCHMARKS: dict[str, Benchmark] = {
    benchmark.name: benchmark
    for benchmark in (
        meeqa.MEEQA,
        heysquad.TEXT,
        heysquad.MACHINE,
        heysquad.HUMAN,
        heysquad_full.HUMAN_FULL,
        sample.MEETINGS,
        sample.TYPED,
        sample.SPOKEN,
    )
}


def find(name: PathLike | Benchmark) -> Benchmark:
    """A registered benchmark, or the user's own gold file."""
    if isinstance(name, Benchmark):
        return name
    if isinstance(name, str) and name.lower() in BENCHMARKS:
        return BENCHMARKS[name.lower()]
    path = Path(name)
    if path.is_file():
        return own_benchmark(path.name, *read_gold(path))
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no gold file {path}. Give a file, or one of: {', '.join(BENCHMARKS)}.")
    raise unknown("benchmark", str(name), BENCHMARKS)


def same_dataset(benchmark: Benchmark) -> list[Benchmark]:
    return [other for other in BENCHMARKS.values() if other.dataset == benchmark.dataset]


def same_family(benchmark: Benchmark) -> list[Benchmark]:
    return (
        [other for other in BENCHMARKS.values() if other.family == benchmark.family]
        if benchmark.family
        else same_dataset(benchmark)
    )


def load(name: PathLike | Benchmark, split: str = "dev", representation: str | None = None) -> Gold:
    """Load an evaluation split. Registered ones are kept, so scoring many systems reads each once."""
    benchmark = find(name)
    read = _read if benchmark.name in BENCHMARKS else _read.__wrapped__
    return read(benchmark, benchmark.split(split), benchmark.representation(representation), data_folder())


def load_train(benchmark: Benchmark, representation: str | None = None) -> Gold:
    if not benchmark.trainable:
        raise InputError(f"{benchmark.name} has no train split. Name a file with --data.")
    return _read.__wrapped__(benchmark, "train", benchmark.representation(representation), None)


@lru_cache(maxsize=12)
def _read(benchmark: Benchmark, split: str, representation: str | None, source: Path | None) -> Gold:
    """`source` is there only so that the cache tells one SPOKENQA_DATA from another."""
    questions, checksum = benchmark.read(split, representation)
    return Gold(benchmark, split, representation, questions=questions, checksum=checksum)
