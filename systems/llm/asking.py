"""Asking many questions at once. Each usable answer is cached as soon as it arrives."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from concretext.errors import InputError, counted
from concretext.progress import log, working

from .answers import Answer, rating_of
from .cache import AnswerCache
from .prompts import Item, Prompt
from .server import BusyError, RefusedItemError, Server

TRIES = 3
MAX_UNUSABLE = 10
"""After so many items without a usable answer, the prompt or the model is wrong, and asking on is a waste."""
GRACE_SECONDS = 2  # after Ctrl-C, for answers that are on their way and already paid for


@dataclass(frozen=True)
class Question:
    key: str
    item: Item
    request: Mapping[str, Any]

    def __str__(self) -> str:
        return f"{self.item.target!r} in {self.item.text[:60]!r}"


@dataclass
class Asker:
    server: Server
    cache: AnswerCache
    prompt: Prompt
    ratings: dict[str, float] = field(default_factory=dict)
    """By the key of the question."""
    _unusable: dict[str, tuple[Question, Answer]] = field(default_factory=dict)
    _refused: dict[str, str] = field(default_factory=dict)

    def ask_all(self, questions: list[Question], concurrency: int) -> None:
        """Get a rating for every question, or raise an error that names the items without one."""
        with working(f"Asking {self.server.host}", len(questions)) as advance:
            # One question goes first, so a wrong address, key or setting costs only that one.
            errors = self._round(questions[:1], 1, advance)
            has_progressed = not errors
            while has_progressed and all(isinstance(error, BusyError) for error in errors):
                waiting = [one for one in questions if not self._is_settled(one)]
                if not waiting or len(self._unusable) >= MAX_UNUSABLE:
                    break
                if errors:
                    concurrency = max(1, concurrency - len(errors))
                    log.info("The server is busy. Going on with %d requests at a time.", concurrency)
                errors = self._round(waiting, concurrency, advance)
                has_progressed = any(map(self._is_settled, waiting))
        if errors:
            raise min(errors, key=lambda error: isinstance(error, BusyError))
        if self._unusable or self._refused:
            raise InputError(
                "\n".join([*self._describe_unusable(), *self._describe_refused(), self.cache.what_is_kept])
            )

    def _is_settled(self, question: Question) -> bool:
        return any(question.key in settled for settled in (self.ratings, self._unusable, self._refused))

    def _round(
        self, questions: list[Question], workers: int, advance: Callable[[int], None]
    ) -> list[Exception]:
        """A worker stops if the server is too busy for it, which lowers the load. Other errors stop all."""
        waiting = deque(questions)
        errors: list[Exception] = []

        def work() -> None:
            while len(self._unusable) < MAX_UNUSABLE:
                try:
                    question = waiting.popleft()
                except IndexError:
                    return
                try:
                    self._ask(question)
                except Exception as error:
                    if isinstance(error, InputError):
                        error.args = (f"No rating for {question}. {error}\n{self.cache.what_is_kept}",)
                    errors.append(error)
                    if not isinstance(error, BusyError):
                        waiting.clear()
                    return
                advance(1)

        # An executor's threads would keep Python from exiting until their last retry.
        threads = [threading.Thread(target=work, daemon=True) for _ in range(min(workers, len(questions)))]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:
            waiting.clear()
            deadline = time.monotonic() + GRACE_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - time.monotonic()))
        return errors

    def _ask(self, question: Question) -> None:
        request = dict(question.request)
        for _ in range(TRIES):
            try:
                answer = self.server.ask(request)
            except RefusedItemError as error:
                self._refused[question.key] = f"  {question}: {error}"
                return
            if (rating := rating_of(answer, self.prompt.scale)) is not None:
                self.cache.put(question.key, answer)
                self.ratings[question.key] = rating
                return
            request["messages"] = self.prompt.with_reminder(request["messages"])
        self._unusable[question.key] = question, answer

    def _describe_unusable(self) -> Iterator[str]:
        if failed := list(self._unusable.values()):
            count = counted(len(failed), "item")
            yield f"In {TRIES} tries, the model gave no single number from {self.prompt.scale} for {count}:"
            for question, answer in failed[:MAX_UNUSABLE]:
                yield f"  {question}: it answered {answer.text[:80]!r}"
            if any(answer.is_cut_off for _, answer in failed):
                yield "An answer was cut off. If the model reasons first, add --set max_tokens=null."
            yield "Try again, or change the prompt or the model."

    def _describe_refused(self) -> Iterator[str]:
        if self._refused:
            yield f"The server refused {counted(len(self._refused), 'item')}:"
            yield from self._refused.values()
            yield "Reword or leave out these items, or use another server."
