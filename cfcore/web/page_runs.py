"""Pages run one at a time.

Streamlit would start a thread for each at once. All would finish last, and each thread would keep checks
waiting for Python's interpreter lock.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import DecodeError
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from cfcore.web import streamlit_tuning

LONGEST_TURN = 0.1  # seconds; a longer run may be waiting for a worker, and must not hold up the rest
_LONGEST_ENDING = 200  # bytes; longer messages are not worth parsing


@contextmanager
def turn() -> Iterator[None]:
    """Around a page's script. The next may start when it ends, some 10 ms before Streamlit has sent it."""
    session = _Session.running
    try:
        yield
    finally:
        if session:
            session.loop.call_soon_threadsafe(session.give_way)


class PageRuns:
    open = 0
    """How many pages are connected."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.turns = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket" or not scope["path"].endswith("/_stcore/stream"):
            await self.app(scope, receive, send)
            return
        session = _Session(self.turns, receive, send)
        self._count(+1)
        try:
            await self.app(scope, session.receive, session.send)
        finally:
            self._count(-1)
            session.give_way()

    @staticmethod
    def _count(change: int) -> None:
        PageRuns.open += change
        streamlit_tuning.pace_sending(PageRuns.open)


class _Session:
    """A new run takes over from the one before, and so keeps its turn."""

    running: "_Session | None" = None

    def __init__(self, turns: asyncio.Lock, receive: Receive, send: Send) -> None:
        self._turns, self._receive, self._send = turns, receive, send
        self._turn: asyncio.TimerHandle | None = None
        self.loop = asyncio.get_running_loop()

    async def receive(self) -> Message:
        message = await self._receive()
        if self._turn is None and _asks_for_a_run(message.get("bytes") or b""):
            await self._turns.acquire()
            self._turn, _Session.running = self.loop.call_later(LONGEST_TURN, self.give_way), self
        return message

    async def send(self, message: Message) -> None:
        content = message.get("bytes") or b""
        if (
            self._turn
            and len(content) < _LONGEST_ENDING
            and ForwardMsg.FromString(content).HasField("script_finished")
        ):
            self.give_way()
        await self._send(message)

    def give_way(self) -> None:
        if self._turn:
            self._turn.cancel()
            self._turn = _Session.running = None
            self._turns.release()


def _asks_for_a_run(content: bytes) -> bool:
    try:
        return bool(BackMsg.FromString(content).HasField("rerun_script"))
    except DecodeError:
        return False
