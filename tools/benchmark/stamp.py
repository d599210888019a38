"""Tells whether a folder in the cache was made by the present sources."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Stamp:
    path: Path
    digest: str

    @staticmethod
    def of(path: Path, sources: list[Path], settings: str = "") -> "Stamp":
        content = b"".join(source.read_bytes() for source in sources)
        content += settings.encode()
        return Stamp(path, hashlib.sha256(content).hexdigest())

    def is_current(self) -> bool:
        return self.path.exists() and self.path.read_text() == self.digest

    def clear_folder(self) -> None:
        """Leaves the stamp's folder empty, so that nothing stale outlives it."""
        if self.path.parent.exists():
            shutil.rmtree(self.path.parent)
        self.path.parent.mkdir(parents=True)

    def write(self) -> None:
        self.path.write_text(self.digest)
