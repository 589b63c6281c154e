"""Creates and launches the embedded PostgreSQL."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from geostore.embedded import programs
from geostore.embedded.account import unprivileged
from geostore.embedded.layout import Layout
from geostore.embedded.process import Launch
from geostore.errors import GeostoreError

_CHARACTER_CLASSES = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"


def ensure_cluster(layout: Layout) -> None:
    """Create the data folder, whole or not at all, or check that the programs can read the one that is there."""
    if not layout.data.exists():
        _create_cluster(layout)
    version_file = layout.data / "PG_VERSION"
    if not version_file.exists():
        raise GeostoreError(f"{layout.data} is not a PostgreSQL data folder: move it away, or change GEOSTORE_HOME.")
    if (major := version_file.read_text().strip()) != programs.POSTGRES_MAJOR:
        raise GeostoreError(
            f"{layout.data} is from PostgreSQL {major}, and this geostore runs {programs.POSTGRES_MAJOR}: run "
            "`geostore backup` with the release that made it, then `geostore restore` with a new GEOSTORE_HOME."
        )


@contextmanager
def launch(layout: Layout) -> Iterator[Launch]:
    layout.secure_sockets()
    # No process of this server is left by now, but the id in a lock file may have gone to another process.
    (layout.data / "postmaster.pid").unlink(missing_ok=True)
    Path(f"{layout.postgres_socket}.lock").unlink(missing_ok=True)
    with unprivileged(layout.data, layout.postgres_sockets) as ((data, sockets), options):
        private = ["--listen_addresses=", "--port=5432", "--unix_socket_permissions=0700", "-k", sockets]
        yield Launch([str(programs.program("postgres")), "-D", data, *private], _environment(), options)


def _create_cluster(layout: Layout) -> None:
    draft = layout.data.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    with unprivileged(draft) as ((data,), options):

        def run(name: str, *arguments: str, script: str = "") -> None:
            done = subprocess.run(
                [programs.program(name), *arguments],
                input=script,
                env=_environment(),
                cwd="/",
                capture_output=True,
                text=True,
                **options,
            )
            if done.returncode:
                reason = done.stderr.strip().partition("\n")[0]
                raise GeostoreError(
                    f"Could not create a database in {layout.home} ({reason}): "
                    "set GEOSTORE_HOME to a folder on a local disk with free space."
                )

        locale = ["--encoding=UTF8", "--locale=C", f"--lc-ctype={_CHARACTER_CLASSES}"]
        tuning = [f"--set={name}={value}" for name, value in _tuning().items()]
        run("initdb", "-D", data, "--username=geostore", "--auth-local=trust", "--auth-host=reject", *locale, *tuning)
        run("postgres", "--single", "-D", data, "-c", "exit_on_error=on", "postgres", script="CREATE DATABASE geostore")
    draft.rename(layout.data)


def _tuning() -> dict[str, str | int]:
    """Settings for bulk work. They go into postgresql.conf, where a user can change them. Commits stay durable."""
    memory_mb = psutil.virtual_memory().total >> 20
    return {
        "shared_buffers": f"{min(max(memory_mb // 16, 128), 1024)}MB",
        "effective_cache_size": f"{memory_mb // 2}MB",
        "work_mem": "64MB",
        "maintenance_work_mem": "256MB",
        "max_connections": 100 + 4 * (os.cpu_count() or 1),
        "wal_level": "minimal",
        "max_wal_senders": 0,
        "wal_buffers": "32MB",
        "max_wal_size": "2GB",
        "checkpoint_timeout": "15min",
        "default_toast_compression": "lz4",
        "random_page_cost": "1.1",
        "jit": "off",
        "search_path": "public",  # or the role's name would put the user's new tables in the schema geostore
        "dynamic_shared_memory_type": "mmap",  # in the private data folder, and not in a container's tiny /dev/shm
        "log_checkpoints": "off",
        "log_parameter_max_length": 0,
    }


def _environment() -> dict[str, str]:
    """Nothing of the caller's, whose PG variables are meant for another server."""
    return {"PATH": os.defpath, "LC_ALL": "C", "PROJ_DATA": str(programs.prefix() / "share" / "proj")}
