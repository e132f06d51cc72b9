"""HeySQuAD's Parquet files on the Hugging Face Hub, of which only the wanted columns are fetched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spokenqa.benchmarks.download import data_folder
from spokenqa.common.errors import InputError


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
        import pyarrow.parquet as pq
        from huggingface_hub import HfFileSystem

        name, local = self.repository.partition("/")[2], self.local_copy()
        pattern = f"data/{'validation' if split == 'dev' else split}-*.parquet"
        source, hub = f"{local or f'datasets/{self.repository}@{self.revision}'}/{pattern}", HfFileSystem()
        try:
            if not (paths := sorted(map(str, local.glob(pattern) if local else hub.glob(source)))):
                raise FileNotFoundError("there is no such file")
            for path in paths:
                # Reading ahead would fetch the audio that lies between the columns.
                with Path(path).open("rb") if local else hub.open(path, cache_type="none") as file:
                    table = pq.ParquetFile(file, pre_buffer=True)
                    found = table.schema_arrow.names
                    if missing := ", ".join(column for column in columns if column not in found):
                        raise InputError(f"{source} lacks the columns {missing}. It has: {', '.join(found)}.")
                    for group in range(table.num_row_groups):
                        yield from table.read_row_group(group, columns=list(columns)).to_pylist()
        except InputError:
            raise
        except Exception as error:  # Network, file system and Arrow errors share no base class.
            raise InputError(
                f"Could not read {source} ({str(error).strip()[:200]}). To work offline, put the data set's files "
                f"in {name}/data/ under SPOKENQA_DATA."
            ) from None


HUMAN_SPEECH = HubData("yijingwu/HeySQuAD_human", "2a9aff6032a76185b98eff703144a2a896313e49")
MACHINE_SPEECH = HubData("yijingwu/HeySQuAD_machine", "129220a5a6d27eb2c70be4ecc2e4bbcad4cca436", has_ids=False)
