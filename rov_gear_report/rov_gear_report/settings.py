"""The schema file: which joints of which model to test, against what limits, and how."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, PrivateAttr, model_validator

from rov_common.errors import InputError
from rov_common.io.files import find_file, read_yaml, user_path
from rov_common.io.overrides import apply_overrides
from rov_common.io.schema import (
    DERIVED,
    LARGEST,
    SMALLEST,
    AnyCase,
    BadKeyError,
    Format,
    NonNegative,
    Number,
    Schema,
)

DEFAULT_SCHEMA = "planetary"
MAX_STEPS = 10_000_000

#: The keys that a duty cycle replaces.
SINE_KEYS = ("duration", "amplitude", "frequency", "offset", "load_torque")
#: The keys that follow from the load, and the changes that may leave them unfit.
TUNED_KEYS = ("timestep", "duration", "kp", "kd", "frequency")
_DEMAND_KEYS = (
    *("limits", "mesh_efficiency"),
    *("simulation.load_torque", "simulation.duty_cycle", "simulation.damping"),
)

Range = tuple[float, float]


def _position_range(limits: Range) -> Range | None:
    if limits == (0, 0):
        return None
    if limits[0] >= limits[1]:
        raise ValueError(f"should be [low, high], not {list(limits)}")
    return limits


def _torque_range(limits: Range) -> Range | None:
    if limits != (0, 0) and not limits[0] <= 0 < limits[1]:
        raise ValueError(f"should be [low, high] about zero, such as [-5, 5], not {list(limits)}")
    return _position_range(limits)


def _ratio(ratio: float) -> float:
    if abs(ratio) < SMALLEST:
        raise ValueError(f"should be turns of the input per turn of the output, not {ratio:g}")
    return ratio


def _share(share: float) -> float:
    if not 0.05 <= share <= 1:
        raise ValueError(f"should be a share from 0.05 to 1, such as 0.97, not {share:g}")
    return share


TorqueRange = Annotated[tuple[Number, Number], AfterValidator(_torque_range)]
# Small gears need gains and steps far below the floor of `Positive`.
AboveZero = Annotated[float, Field(ge=1e-15, le=LARGEST**2)]


class _Tunable(Schema):
    """A section that tuning completes once the model has been read, and so is not frozen."""

    model_config = ConfigDict(frozen=False)

    def derive(self, **values: Any) -> None:
        """Set those of these keys that the user left out."""
        self._derive(**values)


class Limits(_Tunable):
    position: Annotated[tuple[Number, Number], AfterValidator(_position_range)] | None = Field(
        None,
        description="[low, high] of the input, in rad. `[0, 0]` means unknown, here and below.",
    )
    torque: TorqueRange | None = Field(
        None, description="[low, high] at the input, in N·m. `high` is the rating."
    )
    output_torque: TorqueRange | None = Field(None, description="The same, at the output.")


class Simulation(_Tunable):
    mode: Annotated[Literal["normal", "overload"], AnyCase] = Field(
        "normal", description="`overload` also writes `overload_report.txt`. It changes no load."
    )
    timestep: AboveZero = Field(DERIVED, description="s.")
    duration: AboveZero = Field(DERIVED, description="s. Two periods, if derived.")
    kp: AboveZero = Field(DERIVED, description="N·m/rad, at the input.")
    kd: float = Field(DERIVED, ge=0, le=LARGEST**2, description="N·m·s/rad, at the input.")
    amplitude: NonNegative = Field(DERIVED, description="rad, of the input's sine.")
    frequency: NonNegative = Field(DERIVED, description="Hz, of the sine.")
    offset: Number = Field(0.0, description="rad. The centre of the sine, where the run starts.")
    load_torque: Number = Field(0.0, description="N·m on the output, positive along its axis.")
    damping: NonNegative | None = Field(None, description="N·m·s/rad. Replaces the input joint's.")
    duty_cycle: str | None = Field(
        None, description="A CSV file, which replaces the sine, its duration and the load."
    )


class Tuning(_Tunable):
    """What the import derived, and the bounds from its source file that it kept to."""

    values: dict[str, float] = Field(default_factory=dict)
    longest_step: AboveZero
    top_speed: AboveZero | None = None


class GearSchema(_Tunable):
    format: Format = Field(1, description="Version of this file format.")
    model: str = Field(description="An MJCF file. Paths start from the schema's folder.")
    input_joint: str = Field(description="The hinge or slide that the motor drives.")
    output_joint: str = Field(description="The hinge or slide that carries the load.")
    input_motor: str = Field("input_motor", description="A motor on the input joint.")
    load_motor: str = Field("load_motor", description="A motor on the output joint.")
    planet_joint: str | None = Field(None, description="Adds `planet_q` and `planet_qd`.")
    gear_ratio: Annotated[Number, AfterValidator(_ratio)] = Field(
        DERIVED,
        description="N, turns of the input per turn of the output; negative if it reverses.",
    )
    mesh_efficiency: Annotated[float, AfterValidator(_share)] = Field(
        1.0, description="Of each coupling between input and output."
    )
    limits: Limits = Field(default_factory=Limits, description="See below.")
    simulation: Simulation = Field(default_factory=Simulation, description="See below.")
    tuning: Tuning | None = Field(None, description="The import's record of what it derived.")

    _source: str = PrivateAttr("schema")
    _retunable: set[str] = PrivateAttr(default_factory=set)

    @model_validator(mode="after")
    def _two_joints(self) -> Self:
        if self.input_joint == self.output_joint:
            raise BadKeyError("output_joint", "should differ from input_joint")
        return self

    @classmethod
    def build(
        cls, keys: dict[str, Any], changes: Iterable[tuple[str, Any]], path: Path
    ) -> "GearSchema":
        """The keys of `path`, with changes. A changed path starts from the working folder."""
        changes = list(changes)
        source = f"{path} with the values given" if changes else str(path)
        schema = cls.parse(apply_overrides(keys, changes), source)
        schema._source = source
        changed = dict(changes)
        if schema.tuning and any(key.startswith(_DEMAND_KEYS) for key in changed):
            schema._retunable = {
                key
                for key in TUNED_KEYS
                if schema.tuning.values.get(key) == getattr(schema.simulation, key)
                and f"simulation.{key}" not in changed
            }

        def located(key: str, name: str) -> str:
            base = Path() if key in changed else path.parent
            return str(user_path(name.replace("\\", "/"), base).absolute())

        schema.model = located("model", schema.model)
        if duty := schema.simulation.duty_cycle:
            schema.simulation.duty_cycle = located("simulation.duty_cycle", duty)
            for key in changed.keys() & {f"simulation.{key}" for key in SINE_KEYS}:
                raise schema.fault(key, "has no effect with a duty cycle; change that file instead")
        return schema

    @classmethod
    def load(
        cls, name: str | Path = DEFAULT_SCHEMA, changes: Iterable[tuple[str, Any]] = ()
    ) -> "GearSchema":
        """Load a schema file or shipped example. Each change is a dotted key and its value."""
        path = find_file("gears", name)
        if path.suffix.lower() in (".urdf", ".xml", ".xacro"):
            raise InputError(f"{path}: this is a model; `rov gear import` writes its schema")
        return cls.build(read_yaml(path), changes, path)

    @property
    def rating_at_input(self) -> float | None:
        """The lesser of the two ratings, through a train with no losses."""
        shafts = [(self.limits.torque, 1), (self.limits.output_torque, abs(self.gear_ratio))]
        return min((limit[1] / ratio for limit, ratio in shafts if limit), default=None)

    def forget_tuning(self) -> bool:
        """Leave out what the import derived for another demand. False if there is none."""
        keys, self._retunable = self._retunable, set()
        self.simulation.model_fields_set.difference_update(keys)
        return bool(keys)

    def fault(self, key: str, cause: object) -> InputError:
        return InputError(f"{self._source}: {key}: {cause}")

    def used_keys(self) -> dict[str, Any]:
        """As they would stand in a file."""
        unused = set(SINE_KEYS) if self.simulation.duty_cycle else set()
        return self.model_dump(exclude={"simulation": unused})
