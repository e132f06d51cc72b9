"""HeySQuAD's Parquet files on the Hugging Face Hub, streamed through `datasets` one column set at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spokenqa.benchmarks.download import data_folder
from spokenqa.common.errors import InputError, require


@dataclass(frozen=True)
class HubData:
    repository: str
    revision: str
    has_ids: bool = True

    def local_copy(self) -> Path | None:
        root, name = data_folder(), self.repository.partition("/")[2]
        return root / name if root and (root / name).is_dir() else None

    def rows(self, split: str, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
        """Only the named split and columns are fetched. A copy under SPOKENQA_DATA is used if there is one."""
        require("models", "datasets")
        import datasets

        name, local = self.repository.partition("/")[2], self.local_copy()
        pattern = f"data/{'validation' if split == 'dev' else split}-*.parquet"
        remote = f"hf://datasets/{self.repository}@{self.revision}/{pattern}"
        files = sorted(map(str, local.glob(pattern))) if local else [remote]
        source = local / pattern if local else remote
        options = {"data_files": files, "split": "train", "streaming": True}
        try:
            found = list(datasets.load_dataset("parquet", **options).features)
            if missing := [column for column in columns if column not in found]:
                raise InputError(f"{source} lacks the columns {', '.join(missing)}. It has: {', '.join(found)}.")
            stream = datasets.load_dataset("parquet", columns=list(columns), **options)
            # Left as bytes, audio needs neither torchcodec nor FFmpeg.
            yield from stream.decode(False)
        except InputError:
            raise
        except Exception as error:  # Network, file system and Arrow errors share no base class.
            raise InputError(
                f"Could not read {source} ({str(error).strip()[:200]}). To work offline, put the data set's files "
                f"in {name}/data/ under SPOKENQA_DATA."
            ) from None


HUMAN_SPEECH = HubData("yijingwu/HeySQuAD_human", "2a9aff6032a76185b98eff703144a2a896313e49")
MACHINE_SPEECH = HubData("yijingwu/HeySQuAD_machine", "main", has_ids=False)  # No commit of it is known to pin.
