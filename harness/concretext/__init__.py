"""Rate concreteness in context, and run a shared task on it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from concretext.version import __version__ as __version__

if TYPE_CHECKING:
    from concretext.board.report import leaderboard as leaderboard
    from concretext.errors import ConcretextError as ConcretextError
    from concretext.evaluation.comparing import compare as compare
    from concretext.evaluation.packing import pack as pack
    from concretext.evaluation.scoring import score as score
    from concretext.evaluation.validating import validate as validate
    from concretext.predictor import Predictor as Predictor

# Names load on first use, so that scoring never pays for importing pandas or scikit-learn.
_MODULES = {
    "ConcretextError": "errors",
    "Predictor": "predictor",
    "compare": "evaluation.comparing",
    "leaderboard": "board.report",
    "pack": "evaluation.packing",
    "score": "evaluation.scoring",
    "validate": "evaluation.validating",
}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'concretext' has no attribute {name!r}")
        return getattr(import_module(f"concretext.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
