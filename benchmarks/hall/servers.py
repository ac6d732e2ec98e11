"""Real processes on loopback: the app, PostgreSQL, and nginx with the configuration in deploy/."""

import os
import resource
import shutil
import socket
import ssl
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil

ROOT = Path(__file__).parents[2]
NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}:/usr/sbin")


def free_port():
    """A closed connection lingers on it for a minute, so the system gives it to nobody else meanwhile."""
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return listener.getsockname()[1]


def show_complaints(log):
    for line in [line for line in log.read_text().splitlines() if not line.startswith("CF Lab is at")][:40]:
        click.echo(f"server: {line}", err=True)


def allow_open_files(needed):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY and hard < needed:
        raise click.ClickException(f"This needs {needed:,} open files, and “ulimit -Hn” allows {hard:,}.")
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, needed), hard))


class Service:
    """A process that listens on a port. It ends with its `with` block."""

    def __init__(self, command, port, folder, **settings):
        self.command, self.port, self.folder, self.settings = command, port, Path(folder), settings
        self.url, self.tls = f"http://127.0.0.1:{port}", None
        self.log = self.folder / f"{port}.log"
        self.process, self.cpu_before = None, 0.0

    def start(self):
        with self.log.open("a") as log:
            self.process = psutil.Popen(
                self.command, env=os.environ | self.settings, cwd=self.folder, stdout=log, stderr=log
            )

    @property
    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def wait(self):
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            if self.is_listening:
                return
            time.sleep(0.05)
        raise RuntimeError(f"{self.command[0]} did not start:\n{self.log.read_text()}")

    def kill(self):
        """Stop at once, as a power cut would."""
        if self.process.poll() is None:
            self.cpu_before = self.cpu
            for process in (self.process, *self.process.children()):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
            deadline = time.monotonic() + 10
            while self.is_listening and time.monotonic() < deadline:  # such as nginx's workers, as they end
                time.sleep(0.01)

    @property
    def cpu(self):
        """Seconds, over all its lives and with its workers."""
        return self.cpu_before + (self._cpu_now() if self.process.poll() is None else 0)

    def _cpu_now(self):
        total = sum(self.process.cpu_times()[:4])
        for worker in self.process.children():
            with suppress(psutil.NoSuchProcess):
                total += sum(worker.cpu_times()[:2])
        return total

    @property
    def memory(self):
        return self.process.memory_info().rss if self.process.poll() is None else 0

    @property
    def workers_memory(self):
        total = 0
        for worker in self.process.children() if self.process.poll() is None else ():
            with suppress(psutil.NoSuchProcess):
                total += worker.memory_info().rss
        return total

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


def app(folder, python=sys.executable, **settings):
    port = free_port()
    return Service([python, "-m", "cfcore", "serve", "--port", str(port)], port, folder, **settings)


def plain_page(folder, name="plain_page.py"):
    """Streamlit's defaults, apart from the address and the usage statistics."""
    port, script = free_port(), Path(__file__).with_name(name)
    options = ["--server.address=127.0.0.1", f"--server.port={port}", "--browser.gatherUsageStats=false"]
    command = [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true", *options]
    return Service(command, port, folder)


@contextmanager
def nginx(config, port, prepare=lambda folder: None):
    """nginx with a folder of its own, which stands for /var/cache/nginx. It listens on at least this port."""
    with TemporaryDirectory(prefix="cflab-proxy-") as name:
        folder = Path(name)
        folder.chmod(0o755)  # nginx's workers do not run as root
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        config = config.replace("http {", "http {" + "".join(f"{k}_temp_path {name}/{k};" for k in kinds))
        (folder / "nginx.conf").write_text(config.replace("/var/cache/nginx", name))
        prepare(folder)
        command = [NGINX, "-c", f"{name}/nginx.conf", "-e", "stderr", "-g", f"daemon off; pid {name}/pid;"]
        with Service(command, port, folder) as running:
            running.wait()
            yield running


def _certify(folder):
    (folder / "tls").mkdir(mode=0o700)
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout privkey.pem -out fullchain.pem"
    subject = "-subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"{certify} {subject}".split(), cwd=folder / "tls", check=True, capture_output=True)


@contextmanager
def proxy(port, replica_ports):
    """deploy/nginx.conf with only its addresses and folders changed, and a certificate of its own."""
    plain_port, text = free_port(), (ROOT / "deploy/nginx.conf").read_text()
    for given, here in {
        "listen 80": f"listen 127.0.0.1:{plain_port}",
        "listen 443": f"listen 127.0.0.1:{port}",
        **{f"app-{n}:8501": f"127.0.0.1:{at}" for n, at in enumerate(replica_ports, start=1)},
    }.items():
        assert given in text, f"deploy/nginx.conf no longer has “{given}”"
        text = text.replace(given, here)
    with nginx(text, port, _certify) as running:
        running.url, running.plain_url = f"https://127.0.0.1:{port}", f"http://127.0.0.1:{plain_port}"
        running.tls = ssl.create_default_context(cafile=running.folder / "tls/fullchain.pem")
        yield running


class PostgreSQL:
    """A throw-away server, by tests/postgres."""

    def __enter__(self):
        self.folder = TemporaryDirectory(prefix="cflab-postgres-")
        self.url = self.start()
        return self

    def start(self):
        return self._run("start")

    def crash(self):
        self._run("crash")

    def __exit__(self, *_):
        self._run("stop")
        self.folder.cleanup()

    def _run(self, action):
        command = [ROOT / "tests/postgres", action, self.folder.name]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
