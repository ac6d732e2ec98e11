"""The process from which the tests' servers are forked. It does once the slow work that each would repeat.

It never serves or opens a database, so a server that is started again remembers nothing of the last one.
tests/hosting starts its servers from nothing, as an operator does.
"""

import gc
import os
import sys
from importlib import import_module

from cfcore.cli import main
from cfcore.web import icons
from cfcore.web.http import assets

LIBRARIES = (
    *("alembic.command", "authlib.integrations.requests_client", "bs4", "jinja2", "joserfc.jwt", "pandas"),
    *("scipy.sparse", "sqlalchemy.dialects.postgresql", "streamlit.web.cli", "uvicorn"),
)

for library in LIBRARIES:
    import_module(library)
icons.font()
assets.packed("plotly.js", "br")
gc.freeze()


def cflab(arguments, settings, log):
    os.environ.clear()
    os.environ.update(settings)
    with log.open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    # Few tests open Real ratings, and measuring its experiment ahead costs each server a second.
    import_module("cfcore.web.real_data.sources").prepare = lambda: None
    sys.argv = ["cflab", *arguments]
    main()
