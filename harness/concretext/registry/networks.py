"""Torch modules as JSON and safetensors. Only torch's, transformers' and the plug-in's own classes load."""

import inspect
import re
from importlib import import_module
from pathlib import Path
from typing import Any

import safetensors.torch

from concretext.registry.discovery import Declaration
from concretext.registry.importing import plugin_member
from concretext.toolkit.pretrained import device, torch

LIBRARIES = ("torch.nn.modules.", "transformers.models.")
FETCHES_CODE = re.compile(r"^_|implementation|auto_map|remote_code|quantization|backbone")
"""Settings of a transformer that can name code or models to download."""


def packed(tensor: torch.Tensor) -> bytes:
    return safetensors.torch.save({"tensor": tensor.detach().cpu().contiguous()})


def unpacked(content: bytes, device_type: str, is_parameter: bool, learns: bool) -> torch.Tensor:
    """The tensor, on the GPU if it was on one and there is one here."""
    tensor = safetensors.torch.load(content)["tensor"].to(device() if device_type != "cpu" else "cpu")
    return torch.nn.Parameter(tensor, learns) if is_parameter else tensor


def described(module: Any, plugin: Declaration) -> dict[str, Any]:
    """A module's class and what it holds, with its tensors and inner modules still as objects."""
    kind = type(module)
    source = Path(inspect.getfile(kind)).resolve()
    if source.is_relative_to(plugin.folder):
        place = "." + ".".join(source.relative_to(plugin.folder).with_suffix("").parts)
    else:
        place = kind.__module__
    if not place.startswith((".", *LIBRARIES)) or "." in kind.__qualname__:
        raise TypeError(f"a {kind.__name__}, which is not defined at the top of one of the plug-in's files")
    entry = {"place": place, "name": kind.__name__}
    if hasattr(kind, "config_class"):
        return entry | {
            "config": module.config.to_dict(),
            "state": module.state_dict(),
            "training": module.training,
        }
    blank = vars(torch.nn.Module())
    state = module.__getstate__()
    return entry | {
        "state": {key: one for key, one in state.items() if key not in blank or one != blank[key]}
    }


def rebuilt(entry: dict[str, Any], plugin: Declaration) -> torch.nn.Module:
    place, name, state = entry["place"], entry["name"], entry["state"]
    if place.startswith("."):
        kind = plugin_member(plugin, place[1:], name)
    else:
        kind = getattr(import_module(place), name) if place.startswith(LIBRARIES) else None
    if not (inspect.isclass(kind) and issubclass(kind, torch.nn.Module)):
        raise ValueError(f"{place}.{name} is not a module that may be loaded")
    module: torch.nn.Module
    if "config" in entry:
        module = kind(kind.config_class.from_dict(_inert(entry["config"])))  # type: ignore[attr-defined]
        module.load_state_dict(state, strict=False, assign=True)
        return module.train(entry["training"])
    module = object.__new__(kind)
    torch.nn.Module.__init__(module)
    module.__setstate__(state)  # type: ignore[no-untyped-call]
    return module


def activation(name: str) -> Any:
    """A function that a layer holds, such as `relu`. Those without side effects are the only ones allowed."""
    if name not in ("relu", "gelu", "silu", "tanh", "sigmoid", "softplus"):
        raise TypeError(f"the function {name}")
    return getattr(torch.nn.functional, name)


def _inert(config: Any) -> Any:
    if not isinstance(config, dict):
        return config
    return {key: _inert(value) for key, value in config.items() if not FETCHES_CODE.search(str(key))}
