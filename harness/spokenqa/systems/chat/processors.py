"""The processor of a model that hears: what turns a chat with a clip in it into the model's inputs."""

from typing import Any

from transformers import PROCESSOR_MAPPING

from spokenqa.systems.model_files import ModelFiles

_FOR_PICTURES = ("image_processor", "video_processor")


class _UnusedPart(dict[str, Any]):
    """Stands where a processor would have its part for images or videos."""

    def __bool__(self) -> bool:
        return True


def audio_processor(files: ModelFiles) -> Any:
    """The model's processor, without its parts for images and videos. They are never used, and need torchvision."""
    config = files.part("AutoConfig")
    with files.loading():
        own = PROCESSOR_MAPPING.get(type(config), None)
        unused = {name: _UnusedPart() for name in _FOR_PICTURES if own and name in own.get_attributes()}
        if not unused:
            return files.part("AutoProcessor")

        class AudioOnlyProcessor(own):  # type: ignore[misc, valid-type]
            def check_argument_for_proper_class(self, argument_name: str, argument: Any) -> None:
                if argument_name not in unused:
                    super().check_argument_for_proper_class(argument_name, argument)

        return AudioOnlyProcessor.from_pretrained(files.folder, trust_remote_code=False, **unused)
