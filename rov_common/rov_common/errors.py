"""The errors that users meet. Their text is complete: it is shown with no traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class RovError(Exception):
    """Root of every error that ROV Survey raises on purpose."""

    exit_status = 1


class InputError(RovError, ValueError):
    """A file, key or argument cannot be used."""

    exit_status = 2


class StageError(InputError):
    """A mission's keys are valid, but a stage such as its plan cannot be built from them."""

    #: The dotted key to blame, and what is wrong with it.
    key = cause = ""


class UnwrittenError(RovError):
    """Results could not be written where they belong."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file or key that is being read in front of any error about it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def suggest(word: str, valid: Iterable[str]) -> str:
    """A hint that names the valid word nearest to a wrong one, or all of them if none is near."""
    choices = sorted(valid)
    nearest = get_close_matches(word, choices, n=1) or [
        c for c in choices if len(word) > 2 and word in c
    ]
    if nearest:
        return f"did you mean {' or '.join(map(repr, nearest))}?"
    return f"choose from {', '.join(choices)}"
