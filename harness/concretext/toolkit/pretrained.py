"""Loading a pretrained transformer, from the model hub or a folder. Needs the `neural` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from concretext.errors import InputError, MissingError
from concretext.extras import install_command
from concretext.progress import log, working

try:
    import torch as torch
    import transformers
except ImportError as error:
    raise MissingError(
        f"This needs {error.name}. In the concretext checkout, run: {install_command(['neural'])}"
    ) from None


def device() -> torch.device:
    """The GPU when there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def load_pretrained(name: str, kind: str = "AutoModel", **settings: Any) -> tuple[Any, Any]:
    """A model of this class of `transformers`, in evaluation mode on `device()`, and its tokenizer.

    `settings` go to `from_pretrained`. Weights are read from safetensors only, never from a pickle.
    """

    def load(offline: bool) -> tuple[Any, Any, Any]:
        model, report = getattr(transformers, kind).from_pretrained(
            name,
            **{"dtype": torch.float32, **settings},
            local_files_only=offline,
            adapter_kwargs={"local_files_only": offline},  # or it asks the hub all the same
            use_safetensors=True,
            output_loading_info=True,
        )
        return model, transformers.AutoTokenizer.from_pretrained(name, local_files_only=offline), report

    with working(f"Loading {name}"), quiet():
        try:
            model, tokenizer, report = load(offline=True)
        except (OSError, ValueError):
            log.info(f"Downloading the model {name}.")
            try:
                model, tokenizer, report = load(offline=False)
            except (OSError, ValueError) as error:
                raise MissingError(
                    f"The model {name} could not be loaded ({str(error).strip().splitlines()[0]}). "
                    "Check its name and the connection, or name a folder that holds it as safetensors."
                ) from None
    # transformers fills in missing weights at random, which would give plausible but meaningless scores.
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise InputError(f"{name} lacks weights that {kind} needs, such as {missing[0]}. Use another model.")
    return model.to(device()).eval(), tokenizer


@contextmanager
def quiet() -> Iterator[None]:
    """Without the progress bars of `transformers` and its notes on weights that go unused."""
    logging: Any = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
