"""Redis URLs with options, and with TLS."""

import socket
import subprocess

import pytest

from geostore.embedded import programs
from geostore.errors import GeostoreError
from geostore.store.server import broker
from workers.app import create_app


@pytest.fixture(scope="module")
def private_redis(servers, system_program, tmp_path_factory):
    """The port and the certificate of a Redis on loopback, which signed that itself for the name localhost."""
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=localhost"
    command = [system_program("openssl"), *request.split(), "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = f"--port 0 --bind 127.0.0.1 --tls-port {port} --tls-cert-file cert --tls-key-file key"
    command = [programs.program("redis-server"), *settings.split(), "--tls-auth-clients", "no", "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        assert any("Ready to accept" in line for line in server.stdout)
        yield port, folder / "cert"
        server.terminate()


def connect_as_a_worker(url):
    with create_app(url, "store").connection() as connection:
        return connection.ensure_connection(max_retries=0).default_channel.client.get_connection_kwargs()


def test_a_certificate_is_verified_unless_the_url_says_not_to(private_redis):
    port, certificate = private_redis
    for untrusted in (f"rediss://localhost:{port}/0", f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}"):
        with pytest.raises(GeostoreError, match="certificate is not trusted"):
            broker.check(untrusted)
        with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
            connect_as_a_worker(untrusted)
    for option in (f"ssl_ca_certs={certificate}", "ssl_cert_reqs=none", "ssl_cert_reqs=CERT_NONE"):
        url = f"rediss://localhost:{port}/0?{option}&socket_timeout=5&db=2"
        broker.check(url)
        assert connect_as_a_worker(url)["db"] == 2


def test_options_in_the_url_are_used_or_refused(servers):
    url = f"{servers[1]}?socket_timeout=5&health_check_interval=20&db=3"
    broker.check(url)
    assert connect_as_a_worker(url).items() >= {"socket_timeout": 5, "db": 3}.items()
    for query, message in (("colour=red", "unknown option"), ("socket_timeout=soon", "socket_timeout")):
        with pytest.raises(GeostoreError, match=message):
            broker.check(f"{servers[1]}?{query}")
