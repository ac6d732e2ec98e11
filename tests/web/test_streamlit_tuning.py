import pytest
from streamlit import config
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime import app_session

from cfcore.web import streamlit_tuning


@pytest.mark.parametrize("section", ["light", "dark", "sidebar"])
def test_the_theme_that_is_read_once_is_the_one_that_streamlit_would_send(section, monkeypatch):
    assert config.get_option("theme.baseRadius"), "our settings were not loaded"

    def sent():
        theme = CustomThemeConfig()
        app_session._populate_theme_msg(theme)
        app_session._populate_theme_msg(getattr(theme, section), f"theme.{section}")
        return theme

    monkeypatch.setattr(app_session, "_populate_theme_msg", streamlit_tuning._read_theme)
    theirs = sent()
    streamlit_tuning.read_theme_once()
    assert sent() == sent() == theirs
