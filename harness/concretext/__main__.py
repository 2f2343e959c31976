"""The `concretext` program: the command line in a process of its own."""

import gc

RARELY = 50_000  # imports and large tables make many objects and no garbage, so collecting often wastes time


def main() -> None:
    gc.set_threshold(RARELY)
    from concretext import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # saves a last search for garbage, in a process that is ending


if __name__ == "__main__":
    main()
