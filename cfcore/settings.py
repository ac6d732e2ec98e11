"""Where this installation keeps its data."""

import os
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    """The folder for the database and caches, readable by its owner alone."""
    folder = Path(os.environ.get("CFLAB_DATA") or user_data_path("cflab", appauthor=False))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def database_url() -> str:
    return os.environ.get("CFLAB_DATABASE_URL") or f"sqlite:///{data_folder() / 'cflab.db'}"
