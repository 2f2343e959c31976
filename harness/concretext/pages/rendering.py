"""From a template to a whole page, with its styles and scripts inside it."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from concretext.reports.section import cell_text, printable
from concretext.statistics import LOWER_IS_BETTER, METRICS
from concretext.statistics.bootstrap import CONFIDENCE
from concretext.tasks.task import POOLED
from concretext.version import __version__

FOLDER = Path(__file__).parent


def render_page(
    template: str, *, styles: Sequence[str] = (), scripts: Sequence[str] = (), **context: object
) -> str:
    """Fill a template that extends base.html. `styles` and `scripts` name files in static/."""
    script = _static(scripts)
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template(template)
    return page.render(context, style=_static(["page.css", *styles]), script=script, script_hash=script_hash)


def _static(names: Sequence[str]) -> Markup:
    return Markup("".join((FOLDER / "static" / name).read_text("utf-8") for name in names))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "cell": cell_text,
        "thousands": "{:,}".format,
        "percent": "{:.0%}".format,
        "language": lambda code: "Pooled" if code == POOLED else code.upper(),
    }
    environment.globals |= {
        "version": __version__,
        "confidence": CONFIDENCE,
        "lower_is_better": LOWER_IS_BETTER,
        "metrics_led_by": lambda primary: sorted(METRICS, key=lambda metric: metric != primary),
    }
    return environment


def _visible(value: object) -> object:
    """Spell out control characters, which could hide or reorder the text around a name."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return re.sub(r"[^\t\r\n]+", lambda line: printable(line[0]), value)
    return value
