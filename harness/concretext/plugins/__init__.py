"""The package under which plug-in folders are imported: `systems/andi` is `concretext.plugins.andi`."""

from concretext.storage import bundled

__path__ = [str(bundled("baselines")), str(bundled("systems"))]
