"""A stand-in for GroupLens on this computer."""

import io
import threading
import time
import zipfile
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cfcore.recommender.simulated import simulate


def movielens_zip():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        ratings = simulate(200, 40, 2000).to_csv(index=False, header=["userId", "movieId", "rating"])
        archive.writestr("ml-latest-small/ratings.csv", ratings)
        titles = "".join(f'{item},"Film {item}, The (1999)",Drama\n' for item in range(1, 41))
        archive.writestr("ml-latest-small/movies.csv", "movieId,title,genres\n" + titles)
    return packed.getvalue()


@contextmanager
def mirror(content, status=200, length=None, pause=0):
    """Serves `content` at `.url`, pausing before each kilobyte. `.requests` counts the visits."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(server.status)
            self.send_header("Content-Length", str(length or len(content)))
            self.end_headers()
            with suppress(OSError):
                for start in range(0, len(content), 1000):
                    time.sleep(pause)
                    self.wfile.write(content[start : start + 1000])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.status = (
            f"http://127.0.0.1:{server.server_port}/ml.zip",
            0,
            status,
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
