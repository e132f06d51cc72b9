"""The benchmarks that have names."""

from dataclasses import asdict, dataclass
from typing import Any

from spokenqa import benchmarks
from spokenqa.benchmarks.benchmark import Benchmark
from spokenqa.results.report import Grid, Report, Reported, shortened


@dataclass(frozen=True, kw_only=True)
class ListedBenchmark:
    name: str
    dataset: str
    """The title of its data set. Those of one data set ask the same questions in different forms."""
    task: str
    splits: list[str]
    input: str
    """What a system gets unless the run says otherwise."""
    has_clips: bool


@dataclass(frozen=True, repr=False)
class BenchmarkList(Reported):
    benchmarks: list[ListedBenchmark]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def report(self) -> Report:
        """A row for each benchmark. Where a data set is heard in many forms, those share a line below the table."""
        rows, heard_forms = [], dict[str, list[str]]()
        parent = None
        for own in self.benchmarks:
            if parent and own.input == "audio" and own.dataset == parent.dataset and own.name.startswith(parent.name):
                heard_forms.setdefault(parent.name, []).append(own.name.removeprefix(parent.name))
                continue
            parent, given = own, own.input.replace("-", " ")
            if own.has_clips and own.input != "audio":
                given += ", or audio"
            rows.append([own.name, shortened(own.dataset), own.task, ", ".join(own.splits), given])
        report: Report = [Grid(["Benchmark", "Data set", "Task", "Splits", "Input"], rows, text_columns=5), ""]
        report += [f"{name} is heard with these endings: {' '.join(forms)}" for name, forms in heard_forms.items()]
        return [*report, "The path of your own gold file or card works in place of a name."]


def _listed(benchmark: Benchmark) -> ListedBenchmark:
    return ListedBenchmark(
        name=benchmark.name,
        dataset=benchmark.dataset.title,
        task=benchmark.task.name,
        splits=list(benchmark.splits),
        input="audio" if benchmark.heard else benchmark.source.name,
        has_clips=benchmark.audio is not None,
    )


def list_benchmarks() -> BenchmarkList:
    """The shipped benchmarks, and then the cards in `benchmarks/`. Nothing is downloaded."""
    return BenchmarkList([_listed(own) for own in benchmarks.registry().values() if not own.dataset.invented])
