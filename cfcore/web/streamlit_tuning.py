"""Two costs of Streamlit's that it has no setting for. They reach inside it, so its version is pinned."""

from functools import cache

from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session, runtime, runtime_util

_PAUSE_FOR_EACH_PAGE = 50e-6  # seconds; with no pause, 1,000 open pages take 15% of the time
_read_theme = app_session._populate_theme_msg


def pace_sending(open_pages: int) -> None:
    """To send anything, Streamlit goes through every open page."""
    pause = max(runtime_util.MESSAGE_FLUSH_INTERVAL_SECS, open_pages * _PAUSE_FOR_EACH_PAGE)
    vars(runtime)["MESSAGE_FLUSH_INTERVAL_SECS"] = pause


def read_theme_once() -> None:
    """Streamlit would read it for every run of a page, in a tenth of the time that the run takes."""
    app_session._populate_theme_msg = _copy_theme


def _copy_theme(msg: CustomThemeConfig, section: str = "theme") -> None:
    if (theme := _theme(section)).ByteSize():
        msg.MergeFrom(theme)


@cache
def _theme(section: str) -> CustomThemeConfig:
    theme = CustomThemeConfig()
    _read_theme(theme, section)
    return theme
