"""The figures of a run, under their names in report.json."""

from typing import Literal, NamedTuple

import numpy as np

from rov_common.arrays import Array
from rov_gear_report.bench.bench import Bench, Rows
from rov_gear_report.settings import Limits

WANTED_MARGIN = 20.0  # %

Verdict = Literal["ok", "near_overload", "overloaded", "unrated"]


class Undefined(NamedTuple):
    """Stands in for a figure that this run cannot give."""

    reason: str


Figure = float | Undefined
Figures = dict[str, Figure]

_STILL = 1e-6  # rad or m: an input that spans less gives no slope worth having
NO_RATING = Undefined("no torque rating is known")


def peak(values: Array) -> float:
    """The largest absolute value in an array."""
    return float(max(values.max(), -values.min()))


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def steady(bench: Bench, rows: Rows) -> Rows:
    """The rows of a run from after its start has died away."""
    return rows[int(len(rows) * bench.motion.settling) :]


def _slope(x: Array, y: Array) -> float:
    """Of the least-squares line with an intercept, which neither lag nor a steady twist moves."""
    x = x - x.mean()
    return float(np.sum(x * (y - y.mean())) / np.sum(x * x))


def kinematics(bench: Bench, rows: Rows) -> Figures:
    """The ratio, peak motions and tracking errors of a run, in rad or m, and s."""
    late = steady(bench, rows)
    moves = min(np.ptp(late["q_ref"]), np.ptp(late["input_q"])) > _STILL
    still = Undefined("the input does not move")
    return {
        "measured_ratio": _slope(late["input_q"], late["output_q"]) if moves else still,
        "expected_ratio": 1 / bench.schema.gear_ratio,
        "input_position_peak": peak(rows["input_q"]),
        "output_position_peak": peak(rows["output_q"]),
        "input_velocity_peak": peak(rows["input_qd"]),
        "output_velocity_peak": peak(rows["output_qd"]),
        "input_acceleration_peak": peak(rows["input_qacc"]),
        "output_acceleration_peak": peak(rows["output_qacc"]),
        "position_error_rms": _rms(rows["input_q"] - rows["q_ref"]),
        "velocity_error_rms": _rms(rows["input_qd"] - rows["qd_ref"]),
    }


def _efficiencies(bench: Bench, late: Rows, ideal: float, output: float) -> tuple[Figure, Figure]:
    if not bench.motion.peak_load:
        return Undefined("there is no load"), Undefined("there is no load")
    power = late["tau_in"] * late["input_qd"]
    driving = power > 0
    moves = np.ptp(late["q_ref"]) > _STILL
    return (
        100 * output / ideal if ideal else Undefined("the motor gives no torque"),
        100 * float(late["power_out"].sum(where=driving) / power.sum(where=driving))
        if moves and driving.any()
        else Undefined("the motor never drives the load"),
    )


def dynamics(bench: Bench, rows: Rows) -> Figures:
    """The torques, N·m or N, powers, W, and efficiencies, %, of a run."""
    late = steady(bench, rows)
    motor, output = (float(np.abs(late[name]).mean()) for name in ("tau_in", "tau_out"))
    ideal = abs(bench.schema.gear_ratio) * motor
    by_torque, by_energy = _efficiencies(bench, late, ideal, output)
    return {
        "input_torque_peak": peak(rows["tau_in"]),
        "input_torque_steady_peak": peak(late["tau_in"]),
        "input_torque_mean": motor,
        "input_torque_rms": _rms(late["tau_in"]),
        "output_torque_peak": peak(rows["tau_out"]),
        "output_torque_mean": output,
        "ideal_output_torque": ideal,
        "torque_loss": ideal - output,
        "output_power_peak": peak(rows["power_out"]),
        "output_power_mean": float(np.abs(late["power_out"]).mean()),
        "efficiency_percent": by_torque,
        "energy_efficiency_percent": by_energy,
    }


def _margin(limit: float, values: Array) -> float:
    return 100 * (abs(limit) - peak(values)) / abs(limit)


def torque_margin(limits: Limits, rows: Rows) -> Figure:
    """The margin of peak torque under the rating, %, on whichever rated shaft has less."""
    rated = [(limits.torque, "tau_in"), (limits.output_torque, "tau_out")]
    margins = [_margin(limit[1], rows[column]) for limit, column in rated if limit]
    return min(margins) if margins else NO_RATING


def safety(limits: Limits, rows: Rows) -> Figures:
    """The position and torque margins of a run, %, and the ratings that it needs, N·m or N."""
    position: Figure = Undefined("no position limit is known")
    if limits.position:
        high = limits.position[1]
        position = (
            _margin(high, rows["input_q"])
            if high > 0
            else Undefined("the upper position limit is not above zero")
        )
    headroom = 1 - WANTED_MARGIN / 100
    return {
        "position_margin_percent": position,
        "torque_margin_percent": torque_margin(limits, rows),
        "required_torque": peak(rows["tau_in"]) / headroom,
        "required_output_torque": peak(rows["tau_out"]) / headroom,
    }


def verdict_for(margin: Figure) -> Verdict:
    """The verdict for a torque margin in %."""
    if isinstance(margin, Undefined):
        return "unrated"
    if margin <= 0:
        return "overloaded"
    return "near_overload" if margin < WANTED_MARGIN else "ok"
