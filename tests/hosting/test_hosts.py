import io

import pytest

from cfcore import hosting
from cfcore.course import course
from cfcore.course.records import backup
from cfcore.course.roster import membership
from cfcore.errors import InputError
from cfcore.web.front_page import front_page
from cfcore.web.http import assets
from tests.web.test_guard import client


@pytest.mark.parametrize(
    "setting",
    [
        ("CFLAB_PUBLIC_URL", "https://cf.streamlit.app/~/+"),
        ("CFLAB_PUBLIC_URL", "https://ann-cf.hf.space"),
        ("SPACE_ID", "ann/cf"),
        ("CFLAB_DISK_LASTS", "no"),
    ],
)
def test_no_course_is_put_on_a_disk_that_will_be_wiped(monkeypatch, setting):
    monkeypatch.setenv(*setting)
    with pytest.raises(InputError, match="PostgreSQL"):
        membership.start_course("CF", "Europe/London", "Ann", "")
    with pytest.raises(InputError, match="PostgreSQL"):
        backup.restore(io.BytesIO())
    assert course.current() is None
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("CFLAB_DATABASE_URL", "postgresql://localhost/cf")
        assert hosting.keeps_data()
    monkeypatch.setenv("CFLAB_DISK_LASTS", "yes")
    assert membership.start_course("CF", "Europe/London", "Ann", "")


def test_only_the_hosts_own_site_may_frame_the_app(monkeypatch):
    def ancestors():
        return client().get("/").headers["content-security-policy"].partition("frame-ancestors ")[2]

    assert ancestors() == "'self'"
    monkeypatch.setenv("CFLAB_PUBLIC_URL", "https://ann-cf.hf.space")
    assert ancestors() == "'self' https://huggingface.co"
    monkeypatch.setenv("CFLAB_FRAMED_BY", "*")
    with pytest.raises(InputError, match="CFLAB_FRAMED_BY"):
        hosting.framed_by()


def test_the_first_page_names_only_files_that_we_serve():
    page = front_page(lacks_cookie=False)
    assert '"./static/' not in page and "cflabGuest" not in page
    assert page.count(f"{assets.LIBRARIES}/static/js/") == 9  # an upgrade of Streamlit may rename them
    style = next(name for name in assets.files() if name.startswith("static/css/index"))
    assert b"MaterialSymbols" not in assets.packed(style, "identity")
