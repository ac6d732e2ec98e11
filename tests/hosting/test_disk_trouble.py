"""Real servers and commands on a small file system that is full or read-only, and on a damaged database."""

import os
import subprocess
import sys
import tempfile
import zipfile
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import httpx
import pytest

from benchmarks.hall import servers
from cfcore.course.accounts import people, sign_ins
from cfcore.course.database import connections as storage
from cfcore.course.marks import gradebook
from cfcore.course.records import backup
from cfcore.web.http import cookies
from tests import warm
from tests.assignments import answer, make_assignment, opened
from tests.course.records.test_backup import backed_up, elsewhere
from tests.people import make_person


class Disk:
    def __init__(self, folder):
        self.folder = folder

    def fill(self):
        with suppress(OSError), (self.folder / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(4096)):
                pass

    def free(self):
        (self.folder / "filler").unlink()

    def freeze(self):
        subprocess.run(["mount", "-o", "remount,ro", self.folder], check=True)


@contextmanager
def mounted(folder, size):
    mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a file system is not allowed here")
    try:
        yield Disk(Path(folder))
    finally:
        storage.close()
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def disk(data_folder):
    """The data folder, as a small file system."""
    with mounted(data_folder, "4m") as small:
        yield small


def cflab(*arguments, **settings):
    command = [warm.PYTHON, "-m", "cfcore", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, timeout=120)


def points_in(content, folder):
    with elsewhere(folder):
        backup.restore(BytesIO(content))
        return [list(points.values()) for points in gradebook.all_points().values()]


def signed_in(server, person):
    with storage.transaction() as connection:
        jar = {cookies.SIGN_IN: sign_ins.start(connection, person)}
    return httpx.Client(base_url=server.url, cookies=jar, trust_env=False, timeout=60)


def test_a_server_on_a_full_disk_says_so_gives_copies_and_recovers(disk, tmp_path):
    student, assignment = make_person(), make_assignment()
    answer(make_person(), assignment)
    mine = opened(student, assignment)
    with servers.app(tmp_path, warm.PYTHON) as server:
        sam, ada = signed_in(server, student), signed_in(server, make_person("instructor"))
        storage.close()
        server.wait()

        def check():
            answers = {"code": mine.problem.code, "answers": {"sim(M1,M3)": "0.81"}}
            return sam.post(f"/api/work/{mine.id}/check", json=answers)

        assert sam.get("/healthz").status_code == 200
        disk.fill()
        for response in (sam.get("/healthz"), check()):
            assert response.status_code == 503
            assert "disk is full" in response.text
            assert str(disk.folder) not in response.text
        assert points_in(ada.get("/download/backup").content, tmp_path) == [[7]]
        for path in ("/download/grades.csv", f"/download/student/{student.id}"):
            assert student.name in ada.get(path).text
        disk.free()
        assert [sam.get("/healthz").status_code, check().status_code] == [200, 200]
        assert "is not in the staff log" in server.log.read_text()
        assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize("ending", ["stopped", "killed"])
@pytest.mark.parametrize(("spoil", "cause"), [(Disk.fill, "disk is full"), (Disk.freeze, "is read-only")])
def test_commands_name_the_cause_and_still_back_up(disk, tmp_path, client_for, spoil, cause, ending):
    student, assignment = make_person(email="sam@example.edu"), make_assignment()
    answer(student, assignment)
    storage.close()
    if ending == "killed":  # which leaves the latest mark in the write-ahead log alone
        change = "c.execute('UPDATE standings SET points = 5'); c.commit(); os._exit(0)"
        script = f"import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]); {change}"
        subprocess.run([sys.executable, "-c", script, disk.folder / "cflab.db"], check=True)
    spoil(disk)

    refused = cflab("course", "erase-student", "sam@example.edu", "--yes")
    assert refused.returncode == 1
    assert cause in refused.stderr
    assert str(disk.folder) in refused.stderr

    # On most servers the temp folder is on the same disk.
    made = cflab("course", "backup", tmp_path / "safe.cflab", TMPDIR=str(disk.folder))
    assert (made.returncode, "not in the staff log" in made.stderr) == (0, True), made.stderr
    assert points_in((tmp_path / "safe.cflab").read_bytes(), tmp_path) == [[5 if ending == "killed" else 7]]

    health = client_for().get("/healthz")
    assert (health.status_code, cause in health.text) == (503, True)


def test_postgresql_on_a_full_disk_says_so_and_is_backed_up(postgresql_installed, client_for, monkeypatch):
    with tempfile.TemporaryDirectory() as folder, mounted(folder, "128m") as disk:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        with servers.PostgreSQL() as postgresql:
            monkeypatch.setenv("CFLAB_DATABASE_URL", postgresql.url)
            make_person()
            disk.fill()
            with pytest.raises(storage.DatabaseDown, match="disk is full"):
                make_assignment()
            health = client_for().get("/healthz")
            assert (health.status_code, "disk is full" in health.text) == (503, True)
            assert zipfile.is_zipfile(BytesIO(backed_up()))


def test_a_backup_that_does_not_fit_leaves_nothing(disk, tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAB_DATA", str(tmp_path))
    make_person()
    disk.fill()
    assert "No space left" in cflab("course", "backup", disk.folder).stderr
    assert [file.name for file in disk.folder.iterdir()] == ["filler"]


def test_a_database_that_takes_no_writes_is_unhealthy_and_can_be_backed_up(database, client_for, monkeypatch):
    make_person()
    assert client_for().get("/healthz").status_code == 200
    address = storage.database_url()
    storage.close()
    if database == "sqlite":
        address = f"{address.replace(':///', ':///file:')}?mode=ro&uri=true"
    else:
        address += "%20-cdefault_transaction_read_only%3Don"
    monkeypatch.setenv("CFLAB_DATABASE_URL", address)
    health = client_for().get("/healthz")
    assert (health.status_code, "is read-only" in health.text) == (503, True)
    if database == "postgresql":
        assert zipfile.is_zipfile(BytesIO(backed_up()))


def test_a_truncated_database_gets_one_line_and_is_left_as_it_is(data_folder, tmp_path, client_for):
    make_person()
    storage.close()
    file = data_folder / "cflab.db"
    os.truncate(file, file.stat().st_size // 2)
    before = file.read_bytes()
    for command in (("serve", "--port", servers.free_port()), ("course", "backup", tmp_path)):
        (line,) = cflab(*command).stderr.splitlines()
        assert line.startswith("cflab: The database here is damaged")
        assert f"begins with {file}" in line
    health = client_for().get("/healthz")
    assert (health.status_code, "damaged" in health.text) == (503, True)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (before, [])


def test_an_emptied_database_is_not_taken_for_a_new_one(data_folder):
    file, log = data_folder / "cflab.db", data_folder / "cflab.db-wal"
    file.touch(), log.write_bytes(b"work")
    os.utime(file, (0, 0))
    (line,) = cflab("course", "init", "--name", "Networks", "--time-zone", "UTC").stderr.splitlines()
    assert "damaged" in line and "0 bytes" in line
    assert (file.read_bytes(), log.read_bytes()) == (b"", b"work")


def test_damage_that_only_some_queries_meet_is_unhealthy_for_a_while(data_folder, client_for, monkeypatch):
    make_person()
    with storage.reading() as connection:
        page = connection.exec_driver_sql("SELECT rootpage FROM sqlite_master WHERE name = 'people'").scalar()
    storage.close()
    with (data_folder / "cflab.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"x" * 4096)
    with pytest.raises(storage.DatabaseDown, match="damaged"):
        people.students()
    assert client_for().get("/healthz").status_code == 503
    monkeypatch.setattr(storage, "UNWELL_FOR", 0)
    assert client_for().get("/healthz").status_code == 200


@pytest.mark.parametrize("command", [("restore", "old.cflab", "--replace"), ("backup", "new.cflab")])
def test_a_kill_part_way_leaves_no_copy_of_the_course(tmp_path, command):
    answer(make_person(), make_assignment())
    (tmp_path / "old.cflab").write_bytes(backed_up())
    # The real command, killed just after it has copied the last row.
    script = """
import os, signal
from cfcore.cli import main
from cfcore.course.records import copying
copy_all = copying.copy_all
copying.copy_all = lambda *ends: (copy_all(*ends), os.kill(os.getpid(), signal.SIGKILL))
main()
"""
    settings = os.environ | {"TMPDIR": str(tmp_path)}
    killed = subprocess.Popen([warm.PYTHON, "-c", script, "course", *command], cwd=tmp_path, env=settings)
    assert killed.wait(120) == -9
    assert [file.name for file in tmp_path.iterdir()] == ["old.cflab"]
    assert [list(points.values()) for points in gradebook.all_points().values()] == [[7]]
