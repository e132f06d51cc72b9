"""Fine-tune a span reader."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from spokenqa import benchmarks
from spokenqa.common.errors import flag, require
from spokenqa.common.files import PathLike
from spokenqa.systems import own_representation
from spokenqa.systems.request import ModelOptions, Request, Settings, checked, refuse_others
from spokenqa.training.data import gather
from spokenqa.training.recipe import Recipe, Weights

if TYPE_CHECKING:
    from spokenqa.systems.span.reader import ReaderCard


def train(
    benchmark: PathLike,
    model: PathLike,
    output: PathLike,
    *,
    data: Sequence[PathLike] = (),
    then: Sequence[PathLike] = (),
    split: str = "train",
    representation: str | None = None,
    questions: PathLike | None = None,
    holdout: float | None = None,
    loss: Literal["fhl", "span"] | None = None,
    save_seconds: float = 120,
    **options: Any,
) -> "ReaderCard | None":
    """Write a checkpoint to the folder `output`, and return its `reader.json` in the process that wrote it.

    `options` are the command's others, such as `epochs`.
    """
    require("models", "torch", "transformers", "accelerate")
    refuse_others(options, Recipe, Weights, Settings, ModelOptions)
    target, recipe = benchmarks.find(benchmark), checked(Recipe, options)
    recipe.weights = None
    if (loss or target.task.spans.loss) == "fhl":
        recipe.weights = checked(Weights, options)
    request = Request(str(model), settings=checked(Settings, options), model=checked(ModelOptions, options))
    representation = representation or own_representation(request, target)
    gathered = gather(
        target,
        [data or [benchmark], *([name] for name in then)],
        split=split.lower(),
        representation=representation,
        transcripts=Path(questions) if questions else None,
        holdout=holdout,
    )

    given: dict[str, object] = {"data": data, "then": then, "split": split, "representation": representation}
    given |= {"questions": questions, "holdout": holdout, "loss": loss}

    from spokenqa.training.checkpoint import make_checkpoint

    return make_checkpoint(
        target,
        representation=target.representation(representation),
        data=gathered,
        request=request,
        recipe=recipe,
        output=Path(output),
        arguments=_arguments([benchmark, model], {**given, **options, "output": output}),
        save_seconds=save_seconds,
    )


def _arguments(positional: Sequence[object], options: Mapping[str, object]) -> str:
    """As on a command line. They get published, so a path is cut to its last part."""

    def public(value: object) -> str:
        return Path(str(value)).resolve().name if Path(str(value)).exists() else str(value)

    words = list(map(public, positional))
    for name, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is not None and name != "device":
                words += [flag(name), Path(str(value)).resolve().name if name == "output" else public(value)]
    return shlex.join(words)
