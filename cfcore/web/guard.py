"""The checks and headers that every request gets, before any page or route sees it."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cfcore import hosting
from cfcore.course.accounts.sign_ins import new_token
from cfcore.hosting import public_url
from cfcore.web.failures import refusal
from cfcore.web.http import cookies
from cfcore.web.http.addresses import prefix

MAX_BODY = 1_000_000  # bytes; uploads have a limit of their own

# Streamlit needs inline scripts and styles, and loads components from blobs. No other host is allowed.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "worker-src 'self' blob:; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
)
_HEADERS = {
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}
_CLOSED = ("/_stcore/metrics", "/_stcore/agent", "/auth/", "/oauth2callback")


class Guard:
    """Refuses other sites' requests, adds security headers, and gives each browser a guest cookie."""

    def __init__(self, app: ASGIApp, cross_site: frozenset[str] = frozenset()) -> None:
        self.app = app
        self.limited = RequestBodyLimitMiddleware(app, max_body_size=MAX_BODY)
        self.cross_site = cross_site
        self.public = (public_url() or "").removesuffix(prefix())  # as in an Origin header
        # Another site's frame is never sent the sign-in cookie, so nobody can be tricked into a click there.
        self.headers = _HEADERS | {
            b"content-security-policy": " ".join([POLICY, *hosting.framed_by()]).encode()
        }
        # This binds a whole host, which under a path is somebody else's.
        if self.public.startswith("https:") and not prefix():
            self.headers[b"strict-transport-security"] = b"max-age=15552000"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = HTTPConnection(scope)
            app = self.app if scope["path"].startswith("/_stcore/upload_file/") else self.limited
            await (self._objection(request) or app)(scope, receive, self._with_headers(request, send))
        elif scope["type"] == "websocket":
            socket = HTTPConnection(scope)
            if not (self._known_host(socket) and self._same_origin(socket)):
                await send({"type": "websocket.close", "code": 1008})
                return
            # Streamlit looks up this machine's external address when Origin and Host differ.
            scope["headers"] = [header for header in scope["headers"] if header[0] != b"origin"]
            await self.app(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _objection(self, request: HTTPConnection) -> Response | None:
        path = request.scope["path"]
        if path != "/healthz" and not self._known_host(request):
            advice = "Whoever runs it should set CFLAB_PUBLIC_URL to the address that people use."
            return refusal(request, 400, f"This server does not answer to that name. {advice}")
        if path.startswith(_CLOSED):
            return refusal(request, 404, "There is nothing at this address.")
        changes = request.scope["method"] not in ("GET", "HEAD", "OPTIONS")
        if changes and path not in self.cross_site and not self._same_origin(request):
            return refusal(request, 403, "That request came from another site, so it was not carried out.")
        return None

    def _known_host(self, request: HTTPConnection) -> bool:
        return _answers_to(request.headers.get("host", ""), self.public)

    def _same_origin(self, request: HTTPConnection) -> bool:
        """Browsers name the origin of every post and socket; other clients hold nobody else's cookies."""
        origin = request.headers.get("origin")
        if origin is None:
            return request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if self.public and origin.partition("://")[2] == self.public.partition("://")[2]:
            return origin == self.public
        return origin.partition("://")[2] == request.headers.get("host")

    def _with_headers(self, request: HTTPConnection, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = list(message.get("headers", ()))
                given = dict(headers)
                headers += [header for header in self.headers.items() if header[0] not in given]
                # A cross-site post arrives without its cookies, which must not then be replaced.
                is_page = request.scope["method"] == "GET" and b"text/html" in given.get(b"content-type", b"")
                if (is_page or message["status"] == 304) and self._lacks_guest(request):
                    headers.append(cookies.guest_header(request, new_token()))
                message["headers"] = headers
            await send(message)

        return sending

    @staticmethod
    def _lacks_guest(request: HTTPConnection) -> bool:
        is_tab = request.headers.get("sec-fetch-dest", "document") == "document"
        return is_tab and cookies.GUEST not in request.cookies


@lru_cache(maxsize=64)
def _answers_to(asked: str, public: str) -> bool:
    """Unknown names are refused, since another site could point its own name at this server."""
    try:
        name = urlsplit(f"//{asked}").hostname or ""
        return name in ("localhost", public and urlsplit(public).hostname) or bool(ip_address(name))
    except ValueError:
        return False
