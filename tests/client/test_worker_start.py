from contextlib import closing, contextmanager
from types import SimpleNamespace

from geostore.client import Reporter
from geostore.client.servers import worker_watch
from geostore.methods.precompiling import listed_kernels


class Recorder(Reporter):
    def __init__(self):
        self.events = []

    def say(self, message):
        self.events.append("line")

    @contextmanager
    def bar(self, activity):
        yield lambda done, total: self.events.append((done, total))
        self.events.append("closed")


def test_a_starting_worker_gets_one_line_and_one_bar(monkeypatch):
    worker, reporter, total = {"ready": False, "problem": None}, Recorder(), len(listed_kernels())
    monkeypatch.setattr(worker_watch.workers, "alive", lambda connection: [worker])
    monkeypatch.setattr(worker_watch.embedded, "ensure_workers", lambda: None)
    monkeypatch.setattr(worker_watch.versions, "why_waiting", lambda connection: None)
    clock = SimpleNamespace(monotonic=lambda: 0.0)
    monkeypatch.setattr(worker_watch, "time", clock)
    with closing(worker_watch.WorkerWatch(True, reporter)) as watch:
        for step, kernels in enumerate([0, 0, 5, 20, total]):
            worker |= {"kernels": kernels, "ready": kernels == total}
            clock.monotonic = lambda step=step: 10.0 + 5 * step
            watch.check(None)
        assert reporter.events == ["line", (5, total), (20, total), "closed"]
