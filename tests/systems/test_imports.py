import ast

from concretext.storage import bundled

PUBLIC = {"errors", "progress", "reports", "resources", "statistics", "storage", "tables", "tasks", "toolkit"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_plugins_import_only_public_modules():
    files = [path for root in ("baselines", "systems") for path in bundled(root).rglob("*.py")]
    modules = {module for path in files for module in imported_modules(path)}
    used = {module.split(".")[1] for module in modules if module.startswith("concretext.")}
    assert "toolkit" in used
    assert used <= PUBLIC
