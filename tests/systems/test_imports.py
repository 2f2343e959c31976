import ast
from importlib.util import resolve_name

import pytest

import concretext
from concretext.storage import bundled

PUBLIC = {
    "errors",
    "extras",
    "progress",
    "reports",
    "resources",
    "statistics",
    "storage",
    "tables",
    "tasks",
    "toolkit",
}
PUBLIC |= set(concretext.__all__)


def imported_modules(path, root):
    """Every module and name that a file imports, in full."""
    package = ".".join(["concretext.plugins", *path.parent.relative_to(root).parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def private_imports(root):
    for path in root.rglob("*.py"):
        own = f"concretext.plugins.{path.relative_to(root).parts[0]}."
        for name in imported_modules(path, root):
            top, *rest = name.split(".")
            if top == "concretext" and rest and rest[0] not in PUBLIC and not name.startswith(own):
                yield name


@pytest.mark.parametrize("root", ["baselines", "systems"])
def test_plugins_import_only_public_modules_and_their_own(root):
    assert list(private_imports(bundled(root))) == []


@pytest.mark.parametrize(
    "line", ["from ..other.data import words", "from .. import other", "from concretext import registry"]
)
def test_the_check_sees_a_private_import(tmp_path, line):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/predictor.py").write_text(f"from . import helper\n{line}")
    assert len(list(private_imports(tmp_path))) == 1
