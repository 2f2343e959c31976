"""Chat requests to one server. The `openai` library retries them, with back-off and Retry-After."""

import os
import re
import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import openai

from concretext.errors import InputError, UsageError
from concretext.progress import log

from .answers import Answer, Token

KEY_VARIABLE = "OPENAI_API_KEY"
NO_KEY = "none"  # the library insists on a key, and local servers ignore it
SHORTEST_KEY = 8
FEW_LOGPROBS = 5  # the usual cap, on servers that have a lower one than OpenAI's
ITEM_REFUSAL = re.compile(r"(?i)content.(filter|policy|management)|moderation|context.(length|size)")
"""In an error, what shows that the server objects to this item, and would answer others."""
CUT_OFF = ("length", "content_filter", "error")
REMEDIES = {
    401: f"Check the key in the environment variable {KEY_VARIABLE}.",
    402: "Your credit has run out. Add some, then give the same command again.",
    403: f"Check that the key in {KEY_VARIABLE} may use this model.",
    404: "Check the model's name, and base_url, which usually ends in /v1.",
    429: "Check your quota, or wait. --set concurrency=N sends fewer requests at a time.",
}
REFUSED_SETTING = "If it refuses a setting, leave that out, as in --set temperature=null."


class BusyError(InputError):
    """The server failed after every retry, but may succeed later or under less load."""


class RefusedItemError(InputError):
    """The server will not answer about this item."""


class Server:
    """Threads may share it. `usage` counts every request, also those that are retries."""

    def __init__(self, base_url: str, timeout: float, retries: int, usage: Counter[str]) -> None:
        address = urlsplit(base_url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise UsageError("base_url must start with http:// or https://, as in http://127.0.0.1:8080/v1.")
        self.host = address.netloc.rpartition("@")[2]
        self._overrides: dict[str, Any] = {}
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds characters that no key has. Copy the key again.")
        self._usage, self._lock, self._timeout = usage, threading.Lock(), timeout
        http_client = openai.DefaultHttpxClient(
            follow_redirects=False,  # the items go to the address that the user named, and nowhere else
            event_hooks={"request": [lambda _: self._count({"requests": 1})], "response": [_expose_error]},
        )
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=self._key or NO_KEY,
            timeout=timeout,
            max_retries=retries,
            http_client=http_client,
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, request: Mapping[str, Any]) -> Answer:
        body = {key: value for key, value in {**request, **self._overrides}.items() if value is not None}
        try:
            # The library's typed models would take several times as long to build as the JSON takes to read.
            reply = self._client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIStatusError as error:
            if error.status_code != 429 and (overrides := _what_it_takes(body, error.message.lower())):
                self._overrides |= overrides
                return self.ask(request)
            raise self._status_error(error) from None
        except openai.APITimeoutError:
            raise BusyError(
                f"{self.host} did not answer within {self._timeout:g} s. Raise it with --set timeout=N."
            ) from None
        except openai.APIConnectionError as error:
            cause = self._without_key(str(error.__cause__ or error))
            raise BusyError(
                f"{self.host} cannot be reached ({cause}). Check base_url and the server."
            ) from None
        except ValueError:
            return Answer("a reply that is not JSON", [], is_cut_off=False)
        return self._answer(reply)

    def _answer(self, reply: Any) -> Answer:
        try:
            tokens = reply.get("usage") or {}
            self._count(
                {
                    f"{kind} tokens": int(tokens.get(f"{kind}_tokens") or 0)
                    for kind in ("prompt", "completion")
                }
            )
            choice = reply["choices"][0]
            content = choice["message"].get("content") or ""
            if isinstance(content, list):  # the other kinds of part hold reasoning
                content = "".join(part["text"] for part in content if part.get("type", "text") == "text")
            text = self._without_key(str(content))
            places = (choice.get("logprobs") or {}).get("content") or []
            return Answer(text, list(map(_token, places)), choice.get("finish_reason") in CUT_OFF)
        except (AttributeError, LookupError, TypeError, ValueError):
            return Answer("a reply that is not a chat completion", [], is_cut_off=False)

    def _status_error(self, error: openai.APIStatusError) -> InputError:
        status = error.status_code
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        message = f"{self.host} answered with status {status}: {self._without_key(str(said or ''))[:300]!r}."
        if status in (408, 429) or status >= 500:
            return BusyError(f"{message} {REMEDIES.get(status, 'Try again later.')}")
        if status in (400, 403) and ITEM_REFUSAL.search(str(error.body)):
            return RefusedItemError(message)
        if status < 400:
            return InputError(f"{message} Redirects are not followed: set base_url to the final address.")
        return InputError(f"{message} {REMEDIES.get(status, REFUSED_SETTING)}")

    def _without_key(self, text: str) -> str:
        """Some servers quote a key that they refuse. A very short one is a stand-in, and no secret."""
        return text.replace(self._key, "<secret>") if len(self._key) >= SHORTEST_KEY else text

    def _count(self, amounts: Mapping[str, int]) -> None:
        with self._lock:
            self._usage.update(amounts)


def _expose_error(response: Any) -> None:
    """Some servers send an error with status 200. With its true status, the library backs off and retries."""
    if response.status_code == 200 and b'"error"' in response.read():
        with suppress(ValueError, AttributeError):
            if error := response.json().get("error"):
                code = error.get("code") if isinstance(error, dict) else None
                response.status_code = code if code in range(400, 600) else 502


def _what_it_takes(body: Mapping[str, Any], refusal: str) -> dict[str, Any]:
    """The fields to change in a refused request, if the refusal names any. None leaves a field out."""
    if "max_tokens" in body and "max_completion_tokens" in refusal:
        return {"max_tokens": None, "max_completion_tokens": body["max_tokens"]}
    if "logprobs" not in body or "logprobs" not in refusal:
        return {}
    asked = body.get("top_logprobs", 0)
    if asked > FEW_LOGPROBS and re.search(rf"top_logprobs|\b({asked}|{FEW_LOGPROBS})\b", refusal):
        log.info("The server gives fewer log-probabilities, so the %d likeliest tokens count.", FEW_LOGPROBS)
        return {"top_logprobs": FEW_LOGPROBS}
    log.info("The server gives no log-probabilities, so the ratings are the numbers it writes.")
    return {"logprobs": None, "top_logprobs": None}


def _token(place: Mapping[str, Any]) -> Token:
    """Only the alternatives to a number are ever used, so the others are not kept."""
    text = str(place["token"])
    options = [*(place.get("top_logprobs") or []), place] if text.strip().isdecimal() else []
    known = [option for option in options if option.get("logprob") is not None]
    return Token(text, {str(option["token"]): float(option["logprob"]) for option in known})
