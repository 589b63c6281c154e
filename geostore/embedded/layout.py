"""Where things are in a home folder, and the small files through which commands and the supervisor talk."""

import hashlib
import json
import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from geostore.errors import GeostoreError

# A socket's path ends at 103 bytes on macOS, and goes unquoted into URLs and server settings.
_USABLE_SOCKET_FOLDER = re.compile(r"[A-Za-z0-9_./-]{1,75}")


@dataclass(frozen=True)
class Layout:
    home: Path

    @property
    def data(self) -> Path:
        return self.home / "postgres" / "data"

    @property
    def run(self) -> Path:
        return self.home / "run"

    @property
    def sockets(self) -> Path:
        if _USABLE_SOCKET_FOLDER.fullmatch(str(self.run)):
            return self.run
        # Not TMPDIR, which differs between shells and can be long itself.
        return Path(f"/tmp/geostore-{os.geteuid()}-{hashlib.sha256(bytes(self.home)).hexdigest()[:16]}")

    @property
    def postgres_sockets(self) -> Path:
        return self.sockets / "pg"

    @property
    def postgres_socket(self) -> Path:
        return self.postgres_sockets / ".s.PGSQL.5432"

    @property
    def redis_socket(self) -> Path:
        return self.sockets / "redis.sock"

    @property
    def database_url(self) -> str:
        return f"postgresql://geostore@/geostore?host={self.postgres_sockets}&port=5432"

    @property
    def redis_url(self) -> str:
        return f"redis+socket://{self.redis_socket}"

    @property
    def supervisor_lock(self) -> Path:
        """Held for as long as a supervisor lives."""
        return self.run / "supervisor.lock"

    @property
    def control_lock(self) -> Path:
        """Held by the one command that is starting or stopping the servers."""
        return self.run / "control.lock"

    @property
    def state(self) -> Path:
        """What is running, written by the supervisor."""
        return self.run / "state.json"

    @property
    def worker_request(self) -> Path:
        """Which worker should run, written by commands."""
        return self.run / "worker.json"

    def log(self, name: str) -> Path:
        return self.home / "logs" / f"{name}.log"

    def create(self) -> None:
        """Make the folders, each closed to other users: whoever reaches a socket is trusted."""
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            for folder in (self.run, self.sockets, self.data.parent, self.home / "logs"):
                _make_private(folder)
        except OSError as error:
            raise GeostoreError(
                f"Cannot use {error.filename} ({error.strerror}): set GEOSTORE_HOME to a folder that you can write to."
            ) from error

    def secure_sockets(self) -> None:
        """Before each start of a server, since a folder in /tmp may have gone, or been made anew by someone else."""
        _make_private(self.sockets)


def read_note(path: Path) -> dict[str, Any]:
    """The content of a note, or nothing where there is none or a crash has cut it short."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def write_note(path: Path, content: dict[str, Any]) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(content))
    draft.replace(path)


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid != os.geteuid() or not stat.S_ISDIR(status.st_mode):
        raise GeostoreError(
            f"{folder} is a link or belongs to another user: set GEOSTORE_HOME to a folder of your own."
        )
    if stat.S_IMODE(status.st_mode) != 0o700:
        folder.chmod(0o700)
