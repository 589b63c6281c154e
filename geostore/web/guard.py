"""Who may ask, and how much they may send. Every request passes here first."""

import ipaddress
import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from geostore.errors import InputError
from geostore.web import accounts, problems

MAX_BODY_BYTES = 32_000_000
MAX_UPLOAD_BYTES = 1_000_000_000
MIN_TOKEN_LENGTH = 16

_TOO_LARGE = {
    MAX_BODY_BYTES: f"The body is past the limit of {MAX_BODY_BYTES // 1_000_000} MB: send fewer documents at a time.",
    MAX_UPLOAD_BYTES: f"The file is past the limit of {MAX_UPLOAD_BYTES / 1e9:g} GB: zip it, or use the commands.",
}
# These hold nothing of the store, and a browser fetches them before it can know the token.
_PAGES = ("/", "/docs")
_OPEN_PATHS, _OPEN_FOLDERS = (*_PAGES, "/health", "/openapi.json"), ("/static/", "/libraries/")
_DEFAULT_HEADERS = {
    b"cache-control": b"no-cache",
    b"cross-origin-resource-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str | None) -> None:
    remedy = "set GEOSTORE_TOKEN to a secret, such as the output of `openssl rand -hex 24`"
    if token is None and not is_loopback(host):
        raise InputError(f"Serving on {host or 'every address'} lets other machines in, so it needs a token: {remedy}.")
    if token is not None and (len(token) < MIN_TOKEN_LENGTH or not all("!" <= sign <= "~" for sign in token)):
        raise InputError(f"A token needs {MIN_TOKEN_LENGTH} or more ASCII characters, and no spaces: {remedy}.")


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str | None = field(repr=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(_DEFAULT_HEADERS | dict(message["headers"])).items()]
            await send(message)

        headers = Headers(scope=scope)
        if self.token:
            refusal = _without_token(scope, headers, self.token)
        else:
            refusal = _from_elsewhere(scope, headers) or _from_another_account(scope)
        limit_bytes = MAX_UPLOAD_BYTES if scope["path"] == "/uploads" else MAX_BODY_BYTES
        if refusal is None and int(headers.get("content-length", 0)) > limit_bytes:
            refusal = problems.response(413, _TOO_LARGE[limit_bytes], "body")
        # Every body that is parsed is JSON, whatever `curl -d` calls it. No guard rests on the content type.
        others = (header for header in scope["headers"] if header[0] != b"content-type")
        scope["headers"] = [*others, (b"content-type", b"application/json")]
        return await (refusal or self.app)(scope, _counting(receive, limit_bytes), send_with_headers)


def _without_token(scope: Scope, headers: Headers, token: str) -> Response | None:
    """A foreign page cannot have the token, since no cookie carries it."""
    scheme, _, given = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), token.encode()):
        return None
    if _is_open(scope):
        return None
    detail = "The token is missing or wrong: send the header `Authorization: Bearer TOKEN`."
    return problems.response(401, detail, headers={"WWW-Authenticate": "Bearer"})


def _from_another_account(scope: Scope) -> Response | None:
    """Every account on a machine can reach its loopback address, but the store is private to one."""
    if _is_open(scope) or (scope["client"] and accounts.is_own(scope["client"], scope["server"])):
        return None
    detail = "This server answers only the account that started it: to let others in, start it with GEOSTORE_TOKEN set."
    return problems.response(403, detail)


def _is_open(scope: Scope) -> bool:
    return scope["path"] in _OPEN_PATHS or scope["path"].startswith(_OPEN_FOLDERS)


def _from_elsewhere(scope: Scope, headers: Headers) -> Response | None:
    """With no token, only this machine's programs and the server's own pages are answered."""
    host = headers.get("host", "")
    if not _names_loopback(host) or "x-forwarded-for" in headers or "forwarded" in headers:
        detail = "This server answers only as localhost: to serve another name or a proxy, set GEOSTORE_TOKEN."
        return problems.response(403, detail, "Host")
    follows_link = headers.get("sec-fetch-dest") == "document" and scope["method"] == "GET" and scope["path"] in _PAGES
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not follows_link
    if is_foreign or headers.get("origin", f"http://{host}") != f"http://{host}":
        return problems.response(403, "Requests from other web pages are refused: call from a program.", "Origin")
    return None


def _names_loopback(host_header: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host_header}").hostname or "")
    except ValueError:
        return False


def _counting(receive: Receive, limit_bytes: int) -> Receive:
    """A chunked body states no length."""
    received_bytes = 0

    async def counted() -> Message:
        nonlocal received_bytes
        message = await receive()
        received_bytes += len(message.get("body", b""))
        if received_bytes > limit_bytes:
            raise problems.Refusal(413, _TOO_LARGE[limit_bytes], "body")
        return message

    return counted
