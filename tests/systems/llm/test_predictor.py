"""`llm` against a mock server."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from chat_server import ChatServer, by_length, completion, failure, question

import concretext
from concretext.errors import UsageError

pytestmark = pytest.mark.usefixtures("in_empty_folder")

KEY = "sk-made-up-0123"
EXPECTED = [1 + (1 + n % 9) % 5 for n in range(12)]


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with ChatServer() as running:
        yield running


@pytest.fixture
def address(server):
    return ["--set", f"base_url={server.url}", "--set", "model=mock"]


@pytest.fixture
def run(cli, address, items_file):
    def run(*settings, items=12, more=()):
        options = [f"--set={setting}" for setting in settings]
        return cli("run", "llm", items_file(items), "-o", "run.tsv", *address, *options, *more)

    return run


def scores():
    return [float(line.split("\t")[-1]) for line in Path("run.tsv").read_text().splitlines()[1:]]


def for_item(number, reply):
    return lambda request: (reply if f"number {number} " in question(request) else by_length)(request)


def test_items_are_rated_once_and_the_cost_is_reported(run, server):
    assert "llm used 12 requests, 120 prompt tokens, 12 completion tokens, 0 cached answers" in run().err
    assert scores() == EXPECTED
    assert json.loads(Path("run.tsv.record.json").read_text())["usage"]["requests"] == 12
    assert "0 requests" in run("concurrency=2", "timeout=9", "temperature=0.0").err
    assert (scores(), len(server.requests)) == (EXPECTED, 12)
    run(items=[("cat", 1, "A cat")] * 3)
    assert len(server.requests) == 13


@pytest.mark.parametrize(
    "change", ["model=other", "temperature=1", "max_tokens=9", "logprobs=false", "scale=[1,5]", "cache=false",
               "prompt=Word: {word}", 'extra_body={"top_p": 0.5}', "base_url"],
)  # fmt: skip
def test_whatever_affects_the_answer_misses_the_cache(run, change):
    run(items=1)
    with ChatServer() as other:
        assert " 1 requests" in run(change.replace("base_url", f"base_url={other.url}"), items=1).err


def test_a_damaged_cache_is_named(run, server, home):
    run(items=1)
    (home / "llm/answers-1.sqlite").write_bytes(b"damaged" * 999)
    outcome = run(items=1)
    assert (outcome.code, "answers-1.sqlite" in outcome.err, len(server.requests)) == (1, True, 1)


def test_requests_run_concurrently(run, server):
    together = threading.Barrier(11, timeout=30)

    def reply(request):
        if len(server.requests) > 1:
            together.wait()
        return by_length(request)

    server.reply = reply
    assert (run("retries=0").code, scores()) == (0, EXPECTED)


def test_without_an_address_nothing_is_sent(cli, server, items_file, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    outcome = cli("run", "llm", items_file(1), "-o", "run.tsv", "--set", "model=mock")
    assert (outcome.code, "base_url=URL" in outcome.err, server.requests) == (2, True, [])


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_failure_is_retried(run, server, status):
    troubles = [failure(status)] * 3
    server.reply = for_item(5, lambda request: troubles.pop() if troubles else by_length(request))
    assert ("15 requests" in run().err, scores()) == (True, EXPECTED)


def test_retry_after_is_honoured(run, server):
    times = []

    def reply(request):
        times.append(time.monotonic())
        return by_length(request) if len(times) > 1 else (429, {}, {"Retry-After": "1"})

    server.reply = reply
    assert run(items=1).code == 0
    assert times[1] - times[0] >= 1


def test_a_server_that_takes_one_request_at_a_time_gets_fewer(run, server):
    free = threading.Lock()

    def reply(request):
        if not free.acquire(blocking=False):
            return failure(429)
        time.sleep(0.02)
        free.release()
        return by_length(request)

    server.reply = reply
    assert (run("retries=0").code, scores()) == (0, EXPECTED)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda _: failure(429, "Over quota"), "status 429: 'Over quota'"),
        (lambda _: failure(500, "On fire"), "status 500: 'On fire'"),
        (lambda request: time.sleep(3) or by_length(request), "did not answer within 1 s"),
        (lambda _: completion("NaN"), "it answered 'NaN'"),
        (lambda _: completion(None, finish_reason="length"), "max_tokens"),
        (lambda _: (200, {"choices": []}, {}), "not a chat completion"),
        (lambda _: (200, b"<html>", {}), "a reply that is not"),
    ],
    ids=["429", "500", "time-out", "nonsense", "cut off", "no choice", "no JSON"],
)
def test_a_lasting_failure_is_named_and_costs_no_other_answer(run, server, reply, cause):
    server.reply = for_item(5, reply)
    outcome = run("retries=0", "timeout=1")
    assert (outcome.code, Path("run.tsv").exists()) == (1, False)
    assert cause in outcome.err
    assert "'wwwwww' in 'A wwwwww number 5 .'" in outcome.err
    server.reply = by_length
    assert " 1 requests" in run().err
    assert scores() == EXPECTED


def test_an_unusable_answer_is_asked_for_again(run, server):
    server.reply = lambda request: (
        by_length(request) if "single number" in question(request) else completion("Hm")
    )
    assert ("24 requests" in run().err, scores()) == (True, EXPECTED)


def test_a_model_that_only_talks_nonsense_is_soon_given_up(run, server):
    server.reply = lambda _: completion("banana")
    assert run("concurrency=1", items=200).code == 1
    assert len(server.requests) == 30


def test_log_probabilities_give_the_expected_rating(run, server):
    server.reply = lambda _: completion("6", [("6", {"6": 0.6, "2": 0.2, "The": 0.2})])
    run(items=1)
    assert scores() == [pytest.approx(5)]
    assert ("0 requests" in run(items=1).err, scores()) == (True, [pytest.approx(5)])


def test_a_server_that_refuses_log_probabilities_is_asked_without(run, server):
    server.reply = lambda request: (
        failure(400, "logprobs are not supported") if "logprobs" in request else by_length(request)
    )
    assert ("13 requests" in run().err, scores()) == (True, EXPECTED)


def test_a_refused_key_costs_one_request_and_is_not_shown(run, server):
    server.reply = lambda _: failure(401, f"Wrong key {KEY}")
    outcome = run()
    assert (outcome.code, server.keys) == (1, [f"Bearer {KEY}"])
    assert ("OPENAI_API_KEY" in outcome.err, KEY in outcome.err) == (True, False)
    refusal = run(f"api_key={KEY}")
    assert (refusal.code, "OPENAI_API_KEY" in refusal.err, KEY in refusal.err) == (2, True, False)


def test_a_redirect_is_not_followed(run, server):
    with ChatServer() as other:
        server.reply = lambda _: failure(307, Location=f"{other.url}/chat/completions")
        assert ("Redirects" in run().err, other.requests) == (True, [])


def test_the_prompt_has_the_tasks_scale_and_language_and_marks_a_repeated_word(run, server, items_file):
    Path("task.toml").write_text(
        'name = "t"\nlanguages = ["ja", "de"]\n[scale]\nmin = 0\nmax = 100\n[splits.test]\nde = "none.tsv"\n'
    )
    server.reply = lambda _: completion("85")
    rows = [("Bank", 4, "Die Bank an der Bank {low}", "de"), ("猫", "", "私は猫が好き", "ja")]
    items = items_file(rows, ("TARGET", "INDEX", "TEXT", "LANG"), "items.tsv")
    result = concretext.run("llm", items, task=Path(), parameters={"base_url": server.url, "model": "mock"})
    assert result.to_frame()["SCORE"].tolist() == [85, 85]
    german, japanese = map(question, server.requests)
    assert "in German: Die Bank an der *Bank* {low}\nWord: Bank " in german
    assert "in Japanese: 私は猫が好き\nWord: 猫 " in japanese
    assert "from 0 to 100" in german


@pytest.mark.parametrize(
    ("prompt", "cause"), [("prompt.txt", "cat FILE"), ("{sentence} {word}", "{sentence}")]
)
def test_a_faulty_prompt_is_refused_before_any_request(run, server, prompt, cause):
    outcome = run(f"prompt={prompt}")
    assert (outcome.code, cause in outcome.err, server.requests) == (2, True, [])


def test_examples_come_from_the_training_items_and_span_their_ratings(run, server, items_file):
    rows = [(word, 0, word, rating) for word, rating in zip("abcde", [4.2, 6.9, 1.1, 5, 3], strict=True)]
    train = items_file(rows, ("TARGET", "INDEX", "TEXT", "MEAN"), "train_EN.tsv")
    run("examples=3", 'prompt=Rate {"in": "JSON"}.\n\nWord: {word}', items=1, more=["--train", train])
    assert [message["content"] for message in server.requests[0]["messages"]] == [
        'Rate {"in": "JSON"}.\n\nWord: c', "1", "Word: b", "7", "Word: a", "4", "Word: w",
    ]  # fmt: skip


def test_examples_on_one_scale_are_not_shown_for_another(server):
    predictor = concretext.load_system("llm", base_url=server.url, model="mock")
    items, ratings = concretext.load_items("trial", task="sample")
    with pytest.raises(UsageError, match="fitted on ratings from 1 to 7"):
        predictor.fit(items, ratings).set_params(scale=[0, 100]).predict(items)


def test_a_saved_address_is_used_only_when_given_again(cli, run, server, home):
    assert run(more=["--train", "trial", "--task", "sample", "--save", "saved"]).code == 0
    assert len(server.requests) == 12  # saving costs nothing
    files = [path for folder in (Path(), home) for path in folder.rglob("*") if path.is_file()]
    assert [path for path in files if KEY.encode() in path.read_bytes()] == []
    again = ["run", "./saved", "items_EN.tsv", "-o", "run.tsv"]
    with ChatServer() as mine:
        refusal = cli(*again)
        assert (refusal.code, "--set base_url=" in refusal.err) == (2, True)
        assert cli(*again, "--set", f"base_url={mine.url}").code == 0
    assert len(server.requests) == 12
    assert sorted(map(json.dumps, mine.requests)) == sorted(map(json.dumps, server.requests))


def test_it_rates_free_text_and_reports_the_cost(cli, address):
    outcome = cli("rate", "Der Hund", "--lang", "de", "--system", "llm", "--format", "json", *address)
    assert json.loads(outcome.out)["mean"] == 5
    assert "llm used 1 requests" in outcome.err


def test_it_conforms_and_cross_validates(cli, address):
    assert cli("check-system", "llm", *address).code == 0
    outcome = cli("crossval", "llm", "trial", "--task", "sample", "--lang", "en", "--resamples", 0, *address)
    assert (outcome.code, "48 requests" in outcome.err) == (0, True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_the_run_although_a_request_hangs_and_keeps_the_answers(run, server, address, items_file):
    release = threading.Event()
    server.reply = for_item(11, lambda request: release.wait(120) and by_length(request))
    command = [sys.executable, "-m", "concretext", "run", "llm", items_file(12), "-o", "run.tsv", *address]
    with subprocess.Popen([*command, "--set=concurrency=1"]) as process:
        try:
            while len(server.requests) < 12 and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGTERM)  # handled as Ctrl-C is, also in a background job
            assert process.wait(30) != 0
        finally:
            release.set()
    assert " 1 requests" in run().err


def test_a_cut_answer_is_not_used_now_or_from_the_cache(run, server):
    server.reply = lambda _: completion("On a scale from 1 (very", finish_reason="length")
    outcome = run(items=1)
    assert (outcome.code, "max_tokens" in outcome.err) == (1, True)
    server.reply = by_length
    assert (run(items=1).code, scores()) == (0, EXPECTED[:1])


def test_a_lower_cap_on_log_probabilities_is_kept_to(run, server):
    answer = completion("5", [("5", {"5": 0.5, "6": 0.5})])
    capped = failure(400, "top_logprobs must be at most 5")
    server.reply = lambda request: capped if request["top_logprobs"] > 5 else answer
    assert (run(items=1).code, scores()) == (0, [5.5])


def test_a_server_may_want_max_completion_tokens(run, server):
    refusal = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    server.reply = lambda request: refusal if "max_tokens" in request else by_length(request)
    assert (run().code, scores()) == (0, EXPECTED)
    assert "max_completion_tokens" in server.requests[-1]


def test_content_may_come_in_parts(run, server):
    parts = [{"type": "thinking", "thinking": "2 or 3"}, {"type": "text", "text": "6"}]
    server.reply = lambda _: completion(parts)
    assert (run(items=1).code, scores()) == (0, [6])


def test_an_error_under_status_200_is_retried_and_shown(run, server):
    server.reply = lambda _: (200, {"error": {"message": "Overloaded", "code": 503}}, {"Retry-After-Ms": "1"})
    outcome = run("retries=2", items=1)
    assert (outcome.code, "Overloaded" in outcome.err, "prompt." in outcome.err) == (1, True, False)
    assert len(server.requests) >= 3


def test_a_refused_item_is_named_after_the_others_are_finished(run, server):
    server.reply = for_item(5, lambda _: failure(400, "content_filter"))
    outcome = run()
    assert (outcome.code, "number 5" in outcome.err, "temperature" in outcome.err) == (1, True, False)
    server.reply = by_length
    assert " 1 requests" in run().err


def test_lack_of_credit_is_named(run, server):
    server.reply = lambda _: failure(402)
    assert "credit has run out" in run().err


def test_without_the_cache_no_earlier_answer_is_promised_or_used(run, server):
    server.reply = for_item(11, lambda _: failure(402))
    assert "no answer is kept" in run("cache=false").err
    server.reply = lambda _: completion("7")
    assert (run("cache=false").code, set(scores())) == (0, {7})
