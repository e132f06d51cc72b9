"""Write a site into a folder that may hold other things. Only files that a build wrote are replaced or removed."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from spokenqa.common.errors import InputError, first_few
from spokenqa.common.files import cache_folder, exclusive, file_checksum, fingerprint, pretty_json, write

MANIFEST = ".spokenqa-site.json"
"""Each file that a build wrote, with the checksums that it may have."""


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    with exclusive(cache_folder() / "locks" / f"{fingerprint(str(folder.resolve()))[:16]}.lock", folder):
        ours = _manifest(folder)
        new = {name: fingerprint(content) for name, content in files.items()}
        found = {name: file_checksum(folder / name) for name in {*ours, *new} if (folder / name).is_file()}
        if foreign := sorted(n for n in new if n in found and found[n] not in (new[n], *ours.get(n, ()))):
            raise InputError(
                f"{folder} holds files that no build wrote: {first_few(foreign)}. Move them, or choose another -o."
            )
        # List the new files before writing any, so that a build which is killed can be run again.
        write(folder / MANIFEST, pretty_json(ours | {name: [*ours.get(name, ()), sha] for name, sha in new.items()}))
        for name in sorted(new, key=lambda name: name.endswith(".html")):  # Pages last: they refer to the rest.
            if found.get(name) != new[name]:
                write(folder / name, files[name])
        for name in found.keys() - new.keys():
            if found[name] in ours[name]:
                (folder / name).unlink()
                with suppress(OSError):
                    for parent in Path(name).parents[:-1]:
                        (folder / parent).rmdir()
        write(folder / MANIFEST, pretty_json({name: [sha] for name, sha in sorted(new.items())}))


def _manifest(folder: Path) -> dict[str, list[str]]:
    try:
        listed = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=dict[str, list[str]])
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return {}
    return {
        name: sums for name, sums in listed.items() if not Path(name).is_absolute() and ".." not in Path(name).parts
    }
