"""Runs PostgreSQL's programs, which refuse root, without opening the data to anybody else.

For root they run as `nobody`, and reach their folders through inherited descriptors. So the folders can lie
under a root-only parent, where no other process of `nobody` finds them. A group that no account has keeps such
processes out of the server's /proc entries too.
"""

import grp
import os
import pwd
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from geostore.errors import GeostoreError


@contextmanager
def unprivileged(*folders: Path) -> Iterator[tuple[list[str], dict[str, Any]]]:
    """Create the folders, and yield the paths by which a child reaches them, with the options for its `Popen`."""
    for folder in folders:
        folder.mkdir(mode=0o700, exist_ok=True)
        folder.chmod(0o700)
    if os.geteuid() != 0:
        yield [str(folder) for folder in folders], {}
        return
    if sys.platform != "linux":
        raise GeostoreError("PostgreSQL does not run as root: run geostore as an ordinary user, without sudo.")
    user, group = _account()
    with ExitStack() as stack:
        descriptors = []
        for folder in folders:
            os.chown(folder, user, group)
            descriptors.append(os.open(folder, os.O_RDONLY))
            stack.callback(os.close, descriptors[-1])
        options = {"user": user, "group": group, "extra_groups": [], "pass_fds": descriptors}
        yield [f"/proc/self/fd/{descriptor}" for descriptor in descriptors], options


def _account() -> tuple[int, int]:
    try:
        user = pwd.getpwnam("nobody").pw_uid
    except KeyError:
        raise GeostoreError("This system has no account 'nobody' for PostgreSQL: run as an ordinary user.") from None
    taken = {group.gr_gid for group in grp.getgrall()}
    return user, next(group for group in range(65533, 0, -1) if group not in taken)
