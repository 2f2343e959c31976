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
    from concretext.organizing.aggregating import aggregate as aggregate
    from concretext.organizing.auditing import audit as audit
    from concretext.organizing.codabench.bundle import export_task as export_task
    from concretext.organizing.releasing import release as release
    from concretext.organizing.starting import init_task as init_task
    from concretext.predictor import Predictor as Predictor
    from concretext.rating.rater import rate as rate
    from concretext.rating.rater import rate_stream as rate_stream
    from concretext.reproduction.studies import reproduce as reproduce
    from concretext.running.conformance import check_system as check_system
    from concretext.running.folds import crossval as crossval
    from concretext.running.frames import load_items as load_items
    from concretext.running.runs import run as run
    from concretext.systems.listing import list_systems as list_systems
    from concretext.systems.loading import load_system as load_system
    from concretext.systems.loading import save_system as save_system
    from concretext.systems.scaffold import new_system as new_system

# Names load on first use, so that scoring never pays for importing pandas or scikit-learn.
_MODULES = {
    "ConcretextError": "errors",
    "Predictor": "predictor",
    "aggregate": "organizing.aggregating",
    "audit": "organizing.auditing",
    "check_system": "running.conformance",
    "compare": "evaluation.comparing",
    "crossval": "running.folds",
    "export_task": "organizing.codabench.bundle",
    "init_task": "organizing.starting",
    "leaderboard": "board.report",
    "list_systems": "systems.listing",
    "load_items": "running.frames",
    "load_system": "systems.loading",
    "new_system": "systems.scaffold",
    "pack": "evaluation.packing",
    "rate": "rating.rater",
    "rate_stream": "rating.rater",
    "release": "organizing.releasing",
    "reproduce": "reproduction.studies",
    "run": "running.runs",
    "save_system": "systems.loading",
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
