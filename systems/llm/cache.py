"""Usable answers on disk, so that none is paid for twice. Questions are stored only as hashes."""

import hashlib
import json
import sqlite3
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from concretext.errors import InputError

from .answers import Answer, Token

FILE_NAME = "answers-1.sqlite"
"""The number is the version of the format."""
WAIT_SECONDS = 60  # for another process that is writing


def request_key(base_url: str, request: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps([base_url.rstrip("/"), request], sort_keys=True).encode()).hexdigest()


class AnswerCache:
    """Threads and processes may share it. Without a folder, it keeps nothing once it is closed."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / FILE_NAME if folder else ":memory:"
        self.what_is_kept = "With cache=false no answer is kept, so the same command asks for them all again."
        if folder:
            self.what_is_kept = "The answers so far are cached, so the same command asks only for the rest."
            folder.mkdir(parents=True, exist_ok=True)
        self._unwritten: deque[tuple[str, str]] = deque()
        self._writer = threading.Lock()
        with self._explaining_errors():
            self._database = sqlite3.connect(self._path, WAIT_SECONDS, check_same_thread=False)
            self._database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT)")

    def get(self, key: str) -> Answer | None:
        with self._writer, self._explaining_errors():
            row = self._database.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchone()
        if row is None:
            return None
        text, tokens, is_cut_off = json.loads(row[0])
        return Answer(text, [Token(*token) for token in tokens], is_cut_off)

    def put(self, key: str, answer: Answer) -> None:
        """A commit waits for the disk. So one thread writes for all, while the others go on asking."""
        self._unwritten.append((key, json.dumps(answer)))
        while self._unwritten and self._writer.acquire(blocking=False):
            try:
                self._write()
            finally:
                self._writer.release()

    def close(self) -> None:
        with self._writer, closing(self._database):
            self._write()

    def _write(self) -> None:
        rows = [self._unwritten.popleft() for _ in range(len(self._unwritten))]
        if rows:
            with self._explaining_errors(), self._database:
                self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(
                f"The cache of answers, {self._path}, cannot be used ({error}). "
                "Check the free space on its disk. If the file is damaged, delete it."
            ) from None
