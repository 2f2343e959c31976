import base64
import gzip
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import concretext

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1200, "height": 800}


@dataclass
class Edition:
    """A task in Slovene and Basque on a 0-1 scale, with made-up items, and its submissions."""

    folder: Path
    gold: dict[str, pd.DataFrame]
    generator: np.random.Generator

    def submit(self, team, noise=0.1, run="run1", scores=None):
        (self.folder / "board" / team).mkdir(parents=True, exist_ok=True)
        for language, items in self.gold.items():
            noisy = (items.MEAN + self.generator.normal(0, noise, len(items))).clip(0, 1)
            path = self.folder / "board" / team / f"{run}_{language}.tsv"
            frame = pd.DataFrame({"ID": items.ID, "SCORE": noisy if scores is None else scores})
            frame.to_csv(path, sep="\t", index=False)
        return path

    def leaderboard(self, resamples=200, **options):
        return concretext.leaderboard(self.folder / "board", task=self.folder, resamples=resamples, **options)

    def score(self, runs, resamples=200):
        return concretext.score(runs, task=self.folder, resamples=resamples)


@pytest.fixture
def edition(tmp_path):
    def make(settings='breakdown = ["POS"]', languages=("sl",), size=60, edit=lambda items: items):
        generator, gold = np.random.default_rng(0), {}
        for language in languages:
            rows = range(size)
            items = {
                "ID": [row + 1 for row in rows],
                "TARGET": [f"lemma{row // 3}x" for row in rows],
                "POS": ["NV"[row // 3 % 2] for row in rows],
                "GENRE": [("news", "blog", "poem")[row % 3] for row in rows],
                "INDEX": 1,
                "TEXT": [f"secret{row}x lemma{row // 3}x in {language}" for row in rows],
                "MEAN": generator.uniform(0.1, 0.9, size).round(7),
            }
            gold[language] = edit(pd.DataFrame(items))
            gold[language].to_csv(tmp_path / f"gold_{language}.tsv", sep="\t", index=False)
        files = "\n".join(f'{language} = "gold_{language}.tsv"' for language in languages)
        (tmp_path / "task.toml").write_text(
            f"languages = {list(languages)}\nscale = {{min = 0, max = 1}}\n{settings}\n[splits.test]\n{files}"
        )
        return Edition(tmp_path, gold, generator)

    return make


@pytest.fixture
def unpacked():
    """The text of each download in a page, by its file name."""
    pattern = r'data-file="(.+?)" data-gzip="(.+?)"'
    return lambda html: {
        name: gzip.decompress(base64.b64decode(data)).decode() for name, data in re.findall(pattern, html)
    }


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        yield None
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, needs, tmp_path):
    """Open a page offline. The test fails if it logs an error, opens a dialog or asks for another file."""
    needs(browser, "Chromium")
    contexts, troubles = [], []

    def visit(html, phone=False, **options):
        path = tmp_path / f"page{len(contexts)}.html"
        path.write_text(html, "utf-8")
        contexts.append(browser.new_context(viewport=PHONE if phone else DESKTOP, offline=True, **options))
        page = contexts[-1].new_page()
        for event in ("pageerror", "console"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("dialog", lambda dialog: (troubles.append(dialog), dialog.dismiss()))
        own = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or troubles.append(request))
        page.goto(path.as_uri())
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not troubles
