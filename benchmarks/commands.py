"""Runs a command as a user would, with its time and memory."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import psutil


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: bytes


def run_command(*arguments: object) -> Run:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        started, peak_mb = time.perf_counter(), 0.0
        process = psutil.Popen([sys.executable, "-m", "geostore", *map(str, arguments)], stdout=output, stderr=messages)
        # Sampled, because the system's own peak for a child starts from this process's size.
        while process.poll() is None:
            with suppress(psutil.Error):
                peak_mb = max(peak_mb, process.memory_info().rss / 1e6)
            time.sleep(min(0.002 + (time.perf_counter() - started) / 200, 0.05))
        seconds = time.perf_counter() - started
        output.seek(0), messages.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(messages.read().decode())
        return Run(seconds, peak_mb, output.read())
