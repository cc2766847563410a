"""The base of every file schema, and its errors in users' terms."""

import math
import reprlib
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from rov_common.errors import InputError, suggest

#: The default of a key that is worked out from others in its section, as it is loaded.
DERIVED = math.nan

# These bounds lie far outside any real vehicle or site, and keep the laws clear of overflow.
LARGEST = 1e8
SMALLEST = 1e-6


def _not_tiny(value: float) -> float:
    if value < SMALLEST:
        raise ValueError(f"should be at least {SMALLEST:g}, not {value:g}")
    return value


Number = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]
Positive = Annotated[float, Field(gt=0, le=LARGEST), AfterValidator(_not_tiny)]
NonNegative = Annotated[float, Field(ge=0, le=LARGEST)]
Length = Annotated[float, Field(gt=0, ge=0.001, le=1e6)]
Vector = tuple[Number, Number, Number]
AnyCase = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Format = Annotated[Literal[1], BeforeValidator(lambda given: 1 if given in ("1", "1.0") else given)]


class BadKeyError(ValueError):
    """A fault in one key, found by a check of a whole section or while deriving from it."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def refuse_unknown(keys: Collection[str], valid: Collection[str], prefix: str = "") -> None:
    """Raise for the first key that is not valid, naming the nearest one that is."""
    for key in keys:
        if key not in valid:
            raise BadKeyError(f"{prefix}{key}", f"unknown key; {suggest(str(key), valid)}")


class Schema(BaseModel):
    """A frozen section of a file. Unknown keys are errors; an empty value counts as left out."""

    model_config = ConfigDict(allow_inf_nan=False, defer_build=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        refuse_unknown(keys, cls.model_fields)
        return {key: value for key, value in keys.items() if value is not None}

    @classmethod
    def parse(cls, keys: dict[str, Any], source: object) -> Self:
        """Validate `keys`, or raise an `InputError` that names source, key and cause."""
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            raise InputError(f"{source}: {_explain(error)}") from None

    def replace(self, **values: Any) -> Self:
        """A copy with these keys changed, checked as if it had been loaded."""
        given = {key: getattr(self, key) for key in self.model_fields_set}
        return self.parse(given | values, type(self).__name__.lower())

    def unchecked_copy(self, **values: Any) -> Self:
        """A copy with keys changed to values that the program itself has derived."""
        return self.model_copy(update=values)

    def __copy__(self) -> Self:
        """A copy that is about to be changed must not keep what was cached for the original."""
        copy = super().__copy__()
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy

    def _settle(self, **values: Any) -> None:
        """Set keys from one of this section's own validators, before anyone else has seen it."""
        self.__dict__.update(values)
        self.model_fields_set.update(values)

    def _derive(self, **values: Any) -> None:
        """The same, for those of the keys that the user left out."""
        self._settle(**{key: values[key] for key in values.keys() - self.model_fields_set})


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = [str(part) for part in fault["loc"]]
    raised = fault.get("ctx", {}).get("error")
    given = reprlib.repr(fault["input"])
    if isinstance(raised, BadKeyError):
        place.append(str(raised.key))
    if isinstance(raised, ValueError):
        cause = str(raised)
    elif fault["type"] == "missing":
        too_few = isinstance(fault["loc"][-1], int)
        cause = f"too few values in {given}" if too_few else "required, but missing"
        place = place[:-1] if too_few else place
    else:
        cause = _PLAIN_WORDS.get(fault["type"]) or fault["msg"].removeprefix("Input ")
        cause += f" {given}" if cause.endswith(" in") else f", not {given}"
    return f"{'.'.join(place)}: {cause}" if place else cause


_PLAIN_WORDS = {
    "float_parsing": "should be a number such as 1.5, with no unit",
    "model_type": "should hold keys and values",
    "too_long": "too many values in",
    "too_short": "too few values in",
    "tuple_type": "should be a list such as [1, 2]",
}
