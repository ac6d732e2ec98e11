"""The page that starts Streamlit, and the files that it needs. Streamlit would send them uncompressed."""

import re
import threading
from pathlib import PurePath

from starlette.convertors import StringConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from cfcore.web import icons, sitemap
from cfcore.web.failures import refusal
from cfcore.web.front_page import front_page
from cfcore.web.http import assets, cookies

_TYPES = {".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml"}
_FOR_EVER = "public, max-age=31536000, immutable"
_cutting = threading.Lock()


class _Page(StringConvertor):
    """Any path that Streamlit's own routes do not need."""

    regex = "(?!(?:_stcore|media|static)/).*"


register_url_convertor("page", _Page())


def page(request: Request) -> Response:
    path = request.path_params["page"]
    if re.fullmatch(r"(?:[\w-]+/)+", path):  # as people type or paste it
        return RedirectResponse(f"/{path[:-1]}?{request.url.query}".rstrip("?"))
    if path not in sitemap.entries():
        return refusal(request, 404, "There is nothing at this address.")
    return HTMLResponse(front_page(cookies.GUEST not in request.cookies or cookies.CARRIED in request.scope))


def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in assets.files():
        return Response(status_code=404)
    kind = _TYPES.get(PurePath(name).suffix)  # fonts and pictures are compressed already
    accepted = request.headers.get("accept-encoding", "").replace(" ", "").split(",") if kind else []
    encoding = next((offer for offer in assets.PACKERS if offer in accepted), "identity")
    current = f"/assets/{request.path_params['stamp']}" in (assets.BASE, assets.LIBRARIES)
    headers = {"cache-control": _FOR_EVER if current else "no-store", "vary": "accept-encoding"}
    if encoding != "identity":
        headers["content-encoding"] = encoding
    return Response(assets.packed(name, encoding), headers=headers, media_type=kind)


def icon_font(request: Request) -> Response:
    with _cutting:
        font = icons.font()
    lasts = _FOR_EVER if request.scope["path"] == icons.path() else "no-store"
    return Response(font, headers={"cache-control": lasts}, media_type="font/woff2")


routes = [Route("/assets/icons-{stamp}.woff2", icon_font), Route("/assets/{stamp}/{name:path}", asset)]
last_routes = [Route("/{page:page}", page)]
