"""The slow work that every warm program would repeat.

None of it serves or opens a database, so a server that is started again remembers nothing of the last one.
"""

import gc
import pkgutil
import re
from importlib import import_module

import cfcore

LIBRARIES = (
    *("alembic.command", "authlib.integrations.requests_client", "bs4", "joserfc.jwt", "openpyxl", "psycopg"),
    *("sqlalchemy.dialects.postgresql.psycopg", "streamlit.web.cli", "uvicorn", "uvloop"),
)


def _import_everything():
    ours = [module.name for module in pkgutil.walk_packages(cfcore.__path__, "cfcore.")]
    for name in (*LIBRARIES, *ours):
        if not name.endswith(("__main__", "migrations.env")):  # importing these runs them
            import_module(name)


def _pack_assets():
    from cfcore.web import icons
    from cfcore.web.front_page import front_page
    from cfcore.web.http import assets

    icons.font()
    for name in ("plotly.js", *re.findall(r'/(static/[^"]+)"', front_page(lacks_cookie=False))):
        assets.packed(name, "br")


def _scan_for_components():
    from streamlit.components.v2 import manifest_scanner

    found = manifest_scanner.scan_component_manifests()
    manifest_scanner.scan_component_manifests = lambda: found


gc.disable()
_import_everything()
_pack_assets()
_scan_for_components()
# Few tests open Real ratings, and measuring its experiment ahead costs each server a second.
import_module("cfcore.web.real_data.sources").prepare = lambda: None
gc.freeze()
gc.enable()
