import shutil
from pathlib import Path

import pytest

from benchmarks.hall.servers import NGINX
from tests.conftest import unavailable


@pytest.fixture(scope="session")
def postgresql_installed():
    if not (shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        unavailable("PostgreSQL is not installed")


@pytest.fixture(scope="session")
def nginx_installed():
    if not (NGINX and shutil.which("openssl")):
        unavailable("nginx or openssl is not installed")
