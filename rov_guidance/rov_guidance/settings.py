"""The mission keys of how the route is flown."""

import math
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from rov_common.arrays import Array
from rov_common.errors import InputError
from rov_common.frames import AT_REST, Motion, level_at
from rov_common.io.schema import DERIVED, BadKeyError, NonNegative, Positive, Schema
from rov_common.vehicle.axes import AXES, HEAVE, SURGE, YAW
from rov_common.vehicle.seaworthiness import Finding, Seaworthiness
from rov_guidance.control.control import Controller, Gains
from rov_guidance.control.observer import Observer
from rov_guidance.control.settings import ControllerSettings
from rov_guidance.control.tuning import Capability, Tuning
from rov_guidance.guidance.depth import Depths
from rov_guidance.guidance.legs import Legs, Pace, build_legs, flying_time
from rov_guidance.guidance.los import Steering
from rov_guidance.navigation.settings import Navigation
from rov_guidance.plan_settings import PlanSettings
from rov_guidance.safety import Interlock, Safety
from rov_guidance.site.chart import seabed_under
from rov_guidance.site_settings import Length


class Requirements(Schema):
    coverage: float | None = Field(
        None, gt=0, le=1, description="Of the whole area, 0 to 1. Infill is flown to reach it."
    )
    clearance: NonNegative | None = Field(
        None, description="From the vehicle's centre to walls and seabed, m."
    )
    battery_reserve: float | None = Field(
        None, ge=0, le=1, description="The share of the battery that is left at the end."
    )
    tether_reserve: NonNegative | None = Field(None, description="Never paid out, m.")
    tether_tension: Positive | None = Field(None, description="The most at the vehicle, N.")


class SurveySettings(PlanSettings):
    cruise_speed: float = Field(
        DERIVED,
        gt=0,
        ge=0.001,
        le=100,
        description="Over the ground, m/s; by default at most 1, 60 % of the top speed, and"
        " 70 % of the speed at which an undriven pitch would run away.",
    )
    acceleration: Positive = Field(DERIVED, description="Out of corners and into them, m/s².")
    lookahead: Length = Field(DERIVED, description="How far along the leg guidance aims, m.")
    accept_radius: Positive = Field(
        DERIVED, description="Distance from a corner at which the next leg begins, m."
    )
    timeout_seconds: Positive = Field(
        DERIVED,
        description="By default a minute and three times the predicted duration; five with infill.",
    )
    control_period: float = Field(0.02, ge=0.001, le=0.1, description="Of one control cycle, s.")
    odometry_delay: float = Field(
        0.0, ge=0, le=1, description="A real vehicle's, s. Derived gains are softened for it."
    )
    safety: Safety = Field(default_factory=Safety, description="When a real vehicle disarms.")
    controller: ControllerSettings = Field(
        default_factory=ControllerSettings, description="Gains and limits."
    )
    navigation: Navigation | None = Field(
        None, description="Sensors and a Kalman filter; `{}` for typical ones. By default, perfect."
    )
    requirements: Requirements = Field(
        default_factory=Requirements, description="What counts as a pass."
    )

    @model_validator(mode="after")
    def _complete_survey(self) -> Self:
        self._check_vehicle()
        if self.area_width and self.accept_radius >= self.area_width / 2:
            raise BadKeyError(
                "accept_radius", f"should be under half of a lane, which is {self.area_width:g} m"
            )
        able = self.capability
        self._derive(cruise_speed=min(0.6 * able.top_speed, max(0.7 * able.level_speed, 0.1), 1.0))
        tuning = self._tuning
        self._derive(
            acceleration=tuning.acceleration,
            lookahead=tuning.lookahead,
            accept_radius=tuning.accept_radius,
        )
        self.controller._derive(**tuning.gains()._asdict())
        self._check_seaworthiness()
        allowance = 5 if self.requirements.coverage else 3
        self._derive(timeout_seconds=float(math.ceil(allowance * self.predicted_duration + 60)))
        return self

    def _check_vehicle(self) -> None:
        able = self.capability
        needs = {
            SURGE: able.positive[SURGE],
            HEAVE: able.either_way(HEAVE),
            YAW: able.either_way(YAW),
        }
        for axis, reach in needs.items():
            if reach == 0:
                raise BadKeyError(
                    "vehicle.thrusters", f"they cannot drive {AXES[axis]}, which a survey needs"
                )

    def _check_seaworthiness(self) -> None:
        for finding in self.vehicle_findings:
            if finding.is_fatal:
                key = "target_depth" if finding.key == "volume" else f"vehicle.{finding.key}"
                raise BadKeyError(key, f"the vehicle {finding.cause}")

    @cached_property
    def vehicle_findings(self) -> list[Finding]:
        afloat = Seaworthiness(self.vehicle, self.water_density)
        return afloat.findings(self.controller.roll_kp, self.controller.pitch_kp)

    def build_interlock(self) -> Interlock:
        """Only a real vehicle has one, so only there is a depth limit in the way an error."""
        along_route = self.depths_along(self.round_trip.points)
        deepest = float(min(self.flying_depth(self.seabed_heights).min(), along_route.min()))
        limit = self.safety.depth_limit or round(deepest - self.safety.margin, 2)
        if limit >= deepest:
            raise InputError(f"safety.depth_limit: should be below the survey's {deepest:.2f} m")
        return Interlock(self.safety, limit, self.outline, self.round_trip.points)

    @cached_property
    def capability(self) -> Capability:
        return Capability(self.vehicle, self.water_density)

    @cached_property
    def _tuning(self) -> Tuning:
        return Tuning(
            self.capability, self.cruise_speed, 1.5 * self.control_period + self.odometry_delay
        )

    @property
    def period_ns(self) -> int:
        """The control period as message stamps carry it. Simulated time is counted in these."""
        return round(self.control_period * 1e9)

    @property
    def cycles_per_ping(self) -> int:
        """Zero for the disc, which makes no soundings."""
        if self.sonar.is_disc:
            return 0
        return max(round(1 / self.sonar.ping_rate / self.control_period), 1)

    def legs_through(self, points: Array) -> Legs:
        pace = Pace(
            cruise_speed=self.cruise_speed,
            corner_speed=self.accept_radius * self._tuning.bandwidth,
            acceleration=self.acceleration,
            turn_rate=0.7 * self.controller.max_yaw_rate,
            accept_radius=self.accept_radius,
        )
        return build_legs(points, pace)

    @cached_property
    def legs(self) -> Legs:
        """Of the whole plan, before any infill."""
        return self.legs_through(self.round_trip.points)

    @property
    def start(self) -> Motion:
        """On the first waypoint and aligned with the first leg: at depth, or afloat if launched."""
        first = self.legs[0]
        z = self.surface_depth if self.launch else self.depths_along(self.plan.points[:1])[0]
        position = (float(first["x"]), float(first["y"]), float(z))
        return AT_REST._replace(position=position, orientation=level_at(first["course"]))

    @property
    def follows_altimeter(self) -> bool:
        """Otherwise the chart alone is right, or the bed does not matter."""
        return bool(self.target_altitude and (self.navigation or self.tide))

    @property
    def diving_time(self) -> float:
        """Seconds to go down from the launch point and to come up again."""
        if self.launch is None:
            return 0.0
        depth = self.surface_depth - float(self.depths_along(self.plan.points[:1])[0])
        return 2 * (depth / self.capability.climb_rate + 2 / self._tuning.bandwidth)

    @property
    def _settled_turn_rate(self) -> float:
        """With no sway, a vehicle cannot wait on the spot in a current, and turns as it goes."""
        waits = self.capability.has_sway and not self.sonar.count_turns
        return math.radians(self.sonar.max_turn_rate_deg) if waits else math.inf

    @property
    def _settling_time(self) -> float:
        if self._settled_turn_rate == math.inf:
            return 0.0
        turns = np.abs(np.diff(np.unwrap(self.legs["course"])))[self.legs["accept_radius"][:-1] > 0]
        rate = self.capability.yaw_rate(self.controller.heading_kd, self.controller.max_yaw_rate)
        return float(np.sum(turns / rate + 6 / self._tuning.bandwidth))

    @property
    def predicted_duration(self) -> float:
        """Seconds, in still water."""
        flying = flying_time(self.legs, self.acceleration, self.capability.top_speed)
        return flying + self._settling_time + self.diving_time

    @property
    def steering(self) -> Steering:
        level = math.nan if self.target_depth is None else self.target_depth
        altitude, climb_rate = self.target_altitude or 0.0, self.capability.climb_rate
        chart = self.chart
        if self.navigation and not self.navigation.chart:
            under_start = seabed_under(chart, self.plan.points[:1])[0]
            chart = chart._replace(heights=np.full((2, 2), under_start))
        depths = Depths(level, altitude, self.surface_depth, climb_rate, chart)
        return Steering(
            self.lookahead, self.cruise_speed, self.acceleration, depths, self._settled_turn_rate
        )

    def build_controller(self) -> Controller:
        gains = Gains(**self.controller.model_dump())
        able = self.capability
        top_speed = min(able.top_speed, 2 * self.cruise_speed + 1)  # finite, even with no drag
        observer = Observer(gains.current_gain, able.lag, least_speed=top_speed / 3)
        return Controller(gains, able.hull, observer, top_speed, able.has_sway)
