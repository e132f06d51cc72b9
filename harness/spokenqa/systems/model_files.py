"""A model's files, from a folder or from one commit on the Hub. Only data is fetched: never code, never pickles."""

import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from spokenqa.common.console import note
from spokenqa.common.errors import InputError, quoted, require
from spokenqa.common.files import file_checksum, fingerprint, read_text
from spokenqa.common.side_files import made_by_a_run
from spokenqa.systems.adapters import (
    ADAPTER_CONFIG,
    ADAPTER_WEIGHTS,
    check_adapter,
    load_adapter,
    only_an_adapter,
    speech_adapter,
)
from spokenqa.systems.load_errors import load_error
from spokenqa.systems.record import RunRecord, RunSettings

READER_FILE = "reader.json"
"""Marks a checkpoint that `train` wrote, and holds its thresholds."""

_SMALL = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS = ["model*.safetensors", "heads.safetensors"]
_GENERATORS = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration", "OmniModel")
_ENCODERS = ("ForQuestionAnswering", "ForQuestionAnsweringSimple", "ForMaskedLM", "ForPreTraining", "Model")


@contextmanager
def hub_errors(name: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:  # Before RepositoryNotFoundError, which it subclasses.
        raise InputError(f"{name} is gated. Accept its terms on the Hub, then set HF_TOKEN.") from None
    except errors.RepositoryNotFoundError:
        raise InputError(f"{name} is not on the Hub, or is private. Check the id, or set HF_TOKEN.") from None
    except errors.RevisionNotFoundError:
        raise InputError(f"{name} has no revision {quoted(revision)}.") from None
    except errors.HFValidationError:
        raise InputError(f"{quoted(name)} is not a folder, a Hub id (owner/name) or a baseline.") from None
    except (OSError, errors.HTTPError) as error:  # type: ignore[attr-defined]
        cause = " ".join(str(error).split())[:160]
        raise InputError(f"Could not get {name} from the Hub ({cause}). Check the id, or pass a folder.") from None


@dataclass(frozen=True)
class HubModel:
    revision: str
    parameters: int | None
    public: bool
    """Whether it downloads without a token."""
    generates: bool


def hub_model(name: str, revision: str | None) -> HubModel:
    """What the Hub says of a model, without downloading it."""
    from huggingface_hub import model_info

    with hub_errors(name, revision):
        info = model_info(name, revision=revision, timeout=30)
    files = [file.rfilename for file in info.siblings or []]
    if not any(file.startswith("model") and file.endswith(".safetensors") for file in files):
        raise InputError(_no_safetensors(name))
    return HubModel(
        revision=str(info.sha),
        parameters=info.safetensors.total if info.safetensors else None,
        public=not (info.gated or info.private),
        generates=any(name.endswith(_GENERATORS) for name in (info.config or {}).get("architectures") or ()),
    )


def trained_representation(name: str, revision: str | None) -> str | None:
    """That of a checkpoint which `train` wrote. Only its reader.json is fetched."""
    from huggingface_hub import errors, hf_hub_download

    path = Path(name, READER_FILE)
    if not path.parent.is_dir():
        with hub_errors(name, revision), suppress(errors.EntryNotFoundError):
            path = Path(hf_hub_download(name, READER_FILE, revision=revision))
    with suppress(InputError, ValueError, KeyError, TypeError):  # Loading the model names what is wrong with it.
        return str(json.loads(read_text(path))["representation"] or "") or None
    return None


def _no_safetensors(name: str) -> str:
    return (
        f"{name} has no model.safetensors, and other weights can run code when loaded. If a pull request on the Hub "
        "converts them, pass --revision refs/pr/N with its number. Otherwise convert them first."
    )


def _snapshot(name: str, revision: str | None, patterns: list[str]) -> Path:
    """Download the files that match. A subfolder's are fetched only by a pattern that names the subfolder."""
    from huggingface_hub import snapshot_download

    skipped = ["*/*"]
    if any("/" in pattern for pattern in patterns):
        skipped = []
    with hub_errors(name, revision):
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns=skipped))


@dataclass(frozen=True)
class ModelFiles:
    name: str
    folder: Path
    revision: str | None = None
    """None for a folder of the user's."""
    hearing: bool = False
    """Whether the model will be given clips in its chat."""

    @cached_property
    def config(self) -> dict[str, Any]:
        if (self.folder / ADAPTER_CONFIG).is_file() and not (self.folder / "config.json").is_file():
            raise only_an_adapter(self.name)
        try:
            return dict(json.loads(read_text(self.folder / "config.json")))
        except (ValueError, TypeError):
            raise InputError(f"{self.name} is not a transformers model: it has no readable config.json.") from None

    @property
    def architecture(self) -> str:
        return str((self.config.get("architectures") or ["Model"])[0])

    @property
    def kind(self) -> str:
        """ "span", "generative", "speech" or "other". An encoder with no head counts as "span" until it is loaded."""
        if self.recogniser_class:
            return "speech"
        if self.architecture.endswith(_GENERATORS):
            return "generative"
        return "span" if self.architecture.endswith(_ENCODERS) else "other"

    @property
    def recogniser_class(self) -> str | None:
        """The auto class of a model that turns sound into text with no chat, or None for any other model."""
        from transformers.models.auto import modeling_auto as auto

        for head in ("CTC", "TDT"):
            if self.architecture.endswith(f"For{head}"):
                return f"AutoModelFor{head}"
        model_type = self.config.get("model_type")
        transcribes = auto.MODEL_FOR_SPEECH_SEQ_2_SEQ_MAPPING_NAMES.get(model_type, "").endswith(_GENERATORS)
        if transcribes and model_type not in auto.MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES:
            return "AutoModelForSpeechSeq2Seq"
        return None

    @property
    def generator_class(self) -> str:
        from transformers.models.auto import modeling_auto as auto

        if self.config.get("is_encoder_decoder"):
            return "AutoModelForSeq2SeqLM"
        if self.architecture.endswith(("ForCausalLM", "LMHeadModel")):
            return "AutoModelForCausalLM"
        if self.config.get("model_type") in auto.MODEL_FOR_MULTIMODAL_LM_MAPPING_NAMES:
            return "AutoModelForMultimodalLM"
        return "AutoModelForSeq2SeqLM"

    def expect(self, kind: str, wanted: str) -> None:
        if self.kind != kind:
            raise InputError(f"{self.name} is the wrong kind of model ({self.architecture}): {wanted}.")

    @cached_property
    def weights(self) -> list[Path]:
        """The safetensors files, downloaded now if they have not been."""
        index = self.folder / "model.safetensors.index.json"
        named = set(json.loads(read_text(index)).get("weight_map", {}).values() if index.is_file() else ())
        if self.revision:  # A repository may hold the weights again, in another precision.
            _snapshot(self.name, self.revision, ["model.safetensors", "heads.safetensors"])
        if self.revision and named and not (self.folder / "model.safetensors").is_file():
            _snapshot(self.name, self.revision, [name for name in named if fnmatch(name, _WEIGHTS[0])])
        found = sorted(self.folder.glob(_WEIGHTS[0]))
        whole = (self.folder / "model.safetensors").is_file() or named <= {path.name for path in found}
        if not found and (self.folder / ADAPTER_WEIGHTS).is_file():
            raise only_an_adapter(self.name)
        if not found or not whole or "transformers_weights" in self.config:
            raise InputError(_no_safetensors(self.name))
        return found

    @cached_property
    def adapter(self) -> str | None:
        """The subfolder of the speech adapter that this run needs, which is downloaded now if it has not been."""
        adapter = speech_adapter(self.config)
        if adapter is None and (self.folder / ADAPTER_CONFIG).is_file() and self.weights:
            note(f"Warning: {self.name} runs without the adapter beside its weights. To use that, merge it into them.")
        if adapter is None or not self.hearing:
            return None
        if self.revision:
            files = [Path(adapter, file).as_posix() for file in (ADAPTER_CONFIG, ADAPTER_WEIGHTS)]
            _snapshot(self.name, self.revision, files)
        check_adapter(self.name, self.folder, adapter)
        return adapter

    def stored_parameters(self) -> int:
        """How many values the weights have, going by their files' headers."""
        from safetensors import safe_open

        count = 0
        for path in self.weights:
            with self.loading(), safe_open(path, framework="pt") as file:
                count += sum(math.prod(file.get_slice(name).get_shape()) for name in file.offset_keys())
        return count

    def load(self, auto_class: str, **options: Any) -> tuple[Any, set[str]]:
        """The model in fp32 with its adapter, and the names of the parameters that its files lack."""
        adapter = self.adapter
        assert self.weights
        config = self.part("AutoConfig")
        config = getattr(config, "thinker_config", config)  # A model that also speaks writes its text with this part.
        config._attn_implementation = None  # A config may name an attention kernel on the Hub, which is code.
        options = {"dtype": "float32", "use_safetensors": True, "output_loading_info": True, **options}
        # transformers is sent to look for an adapter where none can be. It would take one from a pickle too, and
        # then report on the adapter's weights in place of the model's.
        model, info = self.part(auto_class, config=config, adapter_kwargs={"subfolder": "config.json"}, **options)
        if adapter:
            load_adapter(self.name, model, self.folder / adapter)
        return model.eval(), set(info["missing_keys"])

    def part(self, auto_class: str, **options: Any) -> Any:
        """Load the tokenizer, processor or any other part."""
        import transformers

        with self.loading():
            return getattr(transformers, auto_class).from_pretrained(self.folder, trust_remote_code=False, **options)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Keep transformers quiet, and turn its errors into ones that name the cause."""
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # Damaged files raise errors of many libraries, with no common base.
            model_type = self.config.get("model_type")
            raise load_error(error, name=self.name, folder=self.folder, model_type=model_type) from None

    @cached_property
    def checksum(self) -> str:
        files = sorted(path for pattern in _SMALL + _WEIGHTS for path in self.folder.glob(pattern))
        if self.adapter:
            files += [self.folder / self.adapter / file for file in (ADAPTER_CONFIG, ADAPTER_WEIGHTS)]
        return fingerprint([(path.name, file_checksum(path)) for path in files if not made_by_a_run(path)])

    def record(self, kind: str, model: Any, settings: RunSettings) -> RunRecord:
        import torch

        from spokenqa.systems.devices import input_device, spread_over

        device = input_device(model)
        hardware = device.type
        if device.type == "cuda":
            hardware = torch.cuda.get_device_name(device)
        if places := spread_over(model):
            hardware += f", spread over {', '.join(places)}"
        if self.adapter:
            settings = replace(settings, adapter=Path(self.adapter, ADAPTER_WEIGHTS).as_posix())
        return RunRecord(
            format=1,
            system=self.name,
            kind=kind,
            revision=self.revision,
            weights_sha256=None if self.revision else self.checksum,
            parameters=sum(parameter.numel() for parameter in model.parameters()),
            settings=settings,
            device=hardware,
        )


def resolve(name: str, revision: str | None = None, *, hearing: bool = False) -> ModelFiles:
    """Fetches only the small files, so that a model of the wrong kind is refused before its weights come."""
    require("models", "torch", "transformers")
    os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
    if Path(name).is_dir():
        if revision:
            raise InputError(f"{name} is a folder, so it has no revisions. Leave out --revision.")
        return ModelFiles(Path(name).resolve().name, Path(name), hearing=hearing)
    folder = _snapshot(name, revision, _SMALL)
    return ModelFiles(name, folder, folder.name, hearing)  # The Hub's cache names a snapshot after its commit.
