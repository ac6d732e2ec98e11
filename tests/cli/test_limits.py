"""Input far past each limit is refused in a line, by a process that may not use much memory."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests import warm

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
CAP = 900 * 2**20
READERS = {
    "problem": ["solve", "{}"],
    "answers": ["grade", "item-cosine", "{}"],
    "matrix": ["matrix", "{}", "--like", "M1"],
    "answer table": ["mark", "{}", "item-cosine"],
    "problem set": ["export", "{}", "--out", "never", "--format", "json"],
    "roster": ["course", "roster", "{}", "--preview"],
    "ratings": ["evaluate", "{}"],
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("oversized")
    with (folder / "huge").open("wb") as sparse:
        sparse.write(b"user,item,rating\n")
        sparse.truncate(8 * 2**30)
    with zipfile.ZipFile(folder / "bomb", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in ("[Content_Types].xml", "xl/workbook.xml", "xl/worksheets/sheet1.xml", "p.json"):
            archive.writestr(name, "{}")
        # What the directory declares is all that a reader may know before it unpacks.
        for member in archive.infolist()[2:]:
            member.file_size = 4_000_000_000
    (folder / "wide").write_text(",".join(["1"] * 400_000) + "\n")
    return folder


@pytest.mark.parametrize("file", ["huge", "bomb", "wide"])
@pytest.mark.parametrize("reader", READERS)
def test_it_is_refused(files, reader, file):
    python = sys.executable if file == "huge" else warm.PYTHON  # so each command also starts from nothing
    result = subprocess.run(
        [python, "-m", "cfcore", *(word.format(file) for word in READERS[reader])],
        cwd=files,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        capture_output=True,
        text=True,
    )
    assert (
        result.returncode == 1 and result.stderr.startswith("cflab: ") and result.stderr.count("\n") == 1
    ), result.stderr[-500:]
