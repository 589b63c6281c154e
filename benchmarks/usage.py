"""What the embedded servers use while a benchmark runs."""

import threading
from contextlib import suppress

import psutil

from geostore import embedded


class Usage(threading.Thread):
    """Samples the CPU time of PostgreSQL and the worker, and the memory of the worker's processes, while in use."""

    def __enter__(self) -> "Usage":
        self.peak_mb, self.total_peak_mb, self._stop_sampling = 0.0, 0.0, threading.Event()
        self._before = {name: self._cpu_s(name) for name in ("postgres", "worker")}
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.cpu_s = {name: self._cpu_s(name) - before for name, before in self._before.items()}
        self._stop_sampling.set()
        self.join()

    def run(self) -> None:
        stopping = False
        while not stopping:
            stopping = self._stop_sampling.wait(0.25)
            with suppress(psutil.Error):
                memory = [process.memory_info() for process in self._family("worker")]
                own_mb = [(each.rss - each.shared) / 1e6 for each in memory]
                self.peak_mb = max(self.peak_mb, *own_mb)
                self.total_peak_mb = max(self.total_peak_mb, sum(own_mb) + max(each.shared for each in memory) / 1e6)

    def _cpu_s(self, name: str) -> float:
        total = 0.0
        for process in self._family(name):
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    @staticmethod
    def _family(name: str) -> list[psutil.Process]:
        parent = psutil.Process(embedded.process_ids()[name])
        return [parent, *parent.children()]
