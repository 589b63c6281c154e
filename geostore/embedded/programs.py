"""The server programs: conda-forge's builds, downloaded once for all of a user's homes."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from geostore import config
from geostore.errors import GeostoreError

POSTGRES_MAJOR = "18"
_PACKAGES = (f"postgresql {POSTGRES_MAJOR}.*", "postgis 3.6.*", "redis-server 8.*")


def prefix() -> Path:
    # Root runs PostgreSQL under another account, which cannot read root's own cache.
    is_root = sys.platform == "linux" and os.geteuid() == 0
    return (Path("/var/cache/geostore") if is_root else config.cache_dir()) / f"servers-{POSTGRES_MAJOR}"


def program(name: str) -> Path:
    return prefix() / "bin" / name


def client_folder() -> Path:
    """The folder of pg_dump and pg_restore. Ours serve older servers too, and are downloaded if need be."""
    if chosen := os.environ.get("GEOSTORE_PG_BIN"):
        if not shutil.which("pg_dump", path=chosen):
            raise GeostoreError(f"GEOSTORE_PG_BIN is {chosen}, which holds no pg_dump: correct it, or unset it.")
        return Path(chosen)
    if sys.platform == "win32":
        raise GeostoreError("This needs PostgreSQL's own programs: set GEOSTORE_PG_BIN to the folder of pg_dump.")
    install()
    return prefix() / "bin"


def are_installed() -> bool:
    return (prefix() / "complete").exists()


def install() -> None:
    """Download the programs, unless they are there. An interrupted download starts again."""
    if are_installed():
        return
    from filelock import FileLock

    folder = prefix().parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "servers.lock"):
            if not are_installed():
                _install_into(folder)
    except OSError as error:
        raise GeostoreError(
            f"Cannot install the servers in {folder} ({error.strerror}): make it writable, with 1 GB free."
        ) from error


def _install_into(folder: Path) -> None:
    print(f"Downloading PostgreSQL, PostGIS and Redis (about 100 MB, once) to {prefix()} ...", file=sys.stderr)
    if os.geteuid() == 0:
        folder.chmod(0o755)
    for unfinished in (prefix(), *folder.glob("download-*")):
        shutil.rmtree(unfinished, ignore_errors=True)
    # A process of its own has its own umask and event loop, and leaves no threads behind in a caller that forks.
    download = subprocess.run(
        [sys.executable, "-m", __name__, prefix()], cwd=config.INSTALL_ROOT, umask=0o022, capture_output=True, text=True
    )
    if not are_installed():
        raise GeostoreError(
            f"Could not download the servers ({download.stdout.strip() or 'the installer failed'}): check the network, "
            "set GEOSTORE_CONDA_CHANNEL to a mirror, or set GEOSTORE_DATABASE_URL and GEOSTORE_REDIS_URL."
        )


async def _download(target: Path) -> None:
    import rattler

    channel = os.environ.get("GEOSTORE_CONDA_CHANNEL") or "conda-forge"
    with tempfile.TemporaryDirectory(dir=target.parent, prefix="download-") as scratch:
        records = await rattler.solve(
            [channel],
            _PACKAGES,
            gateway=rattler.Gateway(cache_dir=Path(scratch, "index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target, cache_dir=Path(scratch, "packages"), show_progress=False)
    (target / "complete").touch()


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(_download(Path(sys.argv[1])))
    except Exception as error:  # rattler's errors share no base class
        print(" ".join(str(error).split())[:200])
