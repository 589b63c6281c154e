"""Workers that share nothing but the two servers."""

import socket
import threading
from contextlib import suppress

import pytest
import redis
from psycopg.conninfo import conninfo_to_dict

from benchmarks import villages


@pytest.fixture
def loopback_port():
    """Offers a Unix socket on a TCP port of loopback, since the embedded servers listen on none."""
    listeners = []

    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
        source.close()

    def accept(listener, path):
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                far.connect(path)
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    def offer(path):
        listeners.append(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(target=accept, args=(listeners[-1], path), daemon=True).start()
        return listeners[-1].getsockname()[1]

    yield offer
    for listener in listeners:
        listener.shutdown(socket.SHUT_RDWR)
        listener.close()


WHO_DID_WHAT = """
    CREATE TABLE public.work (worker_id uuid, kind text);
    CREATE FUNCTION public.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO public.work SELECT worker_id, kind FROM geostore.leases WHERE token = old.lease;
        RETURN NULL;
    END $$;
    CREATE TRIGGER note AFTER UPDATE OF done ON geostore.training_steps FOR EACH ROW EXECUTE FUNCTION public.note();
    CREATE TRIGGER note AFTER DELETE ON geostore.queued_documents FOR EACH ROW EXECUTE FUNCTION public.note()"""


def test_two_workers_over_tcp_share_one_training_and_one_queue(idle, servers, loopback_port, start_worker, tmp_path):
    database, redis_path = conninfo_to_dict(idle.url), servers[1].removeprefix("redis+socket://")
    port = loopback_port(f"{database['host']}/.s.PGSQL.{database['port']}")
    urls = (
        f"postgresql://{database['user']}@127.0.0.1:{port}/{database['dbname']}",
        f"redis://127.0.0.1:{loopback_port(redis_path)}/3",
    )
    neighbour = redis.Redis(unix_socket_path=redis_path, db=3)
    neighbour.rpush("celery", "another application's task")
    homes = [start_worker(*urls) for _ in range(2)]
    idle.connection.execute(WHO_DID_WHAT)
    idle.session.wait_until(lambda _: [worker["ready"] for worker in idle.status()["workers"]] == [True, True])

    examples = villages.write(tmp_path / "e.jsonl", villages.notes(8000, 800, "e", placed=True))
    queries = villages.write(tmp_path / "q.jsonl", villages.notes(30_000, 800, "q", placed=False))
    version = idle.geocode(queries, train=[examples], collection="c").trained

    shares = idle.connection.execute("SELECT kind, count(DISTINCT worker_id) FROM public.work GROUP BY 1")
    assert dict(shares.fetchall()) == {"train": 2, "geocode": 2}
    assert all(list(home.glob(f"models/*/{version.uuid}_*")) for home in homes)
    assert idle.status()["collections"][0]["predicted"] == 30_000
    assert [key for key in neighbour.keys() if not key.startswith(b"geostore:")] == [b"celery"]  # noqa: SIM118
    assert neighbour.llen("celery") == 1
