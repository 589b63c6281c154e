"""Installs conda-forge's docker-compose in a folder. Checking a compose file needs no Docker engine."""

import asyncio
import os
import sys

import rattler


async def install(folder: str) -> None:
    packages = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["docker-compose >=2"], virtual_packages=packages)
    await rattler.install(records, folder, show_progress=False)


asyncio.run(install(sys.argv[1]))
os._exit(0)  # rattler's threads can abort the interpreter while it shuts down
