"""Running a schema, and judging the run."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rov_gear_report.bench import metrics
from rov_gear_report.bench.bench import Bench, Rows, RunFaults, goes_outside
from rov_gear_report.bench.capacity import largest_load
from rov_gear_report.bench.metrics import WANTED_MARGIN, Figure, Figures, Undefined, Verdict
from rov_gear_report.bench.motion import DutyCycle
from rov_gear_report.bench.tuning import measure
from rov_gear_report.settings import MAX_STEPS, GearSchema

FORMAT = 1
SCOPE = "Tooth strength is not checked, nor bearings, backlash or heat: only torque and travel."

_RATIO_TOLERANCE = 0.005  # half of one tooth in a hundred
_LOOSE_TRACKING = 0.2  # RMS error, as a share of the reference's amplitude
_NOTABLY_MORE = 1.1


@dataclass
class Report:
    """A finished run on the bench, with its figures, verdict, failures and warnings."""

    bench: Bench
    rows: Rows  # one for each step
    sections: dict[str, Figures]  # "kinematics", "dynamics" and "safety"
    verdict: Verdict
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        """Whether the check found no failure."""
        return not self.failures

    def __getitem__(self, name: str) -> Figure:
        """A figure of any section."""
        return next(figures[name] for figures in self.sections.values() if name in figures)

    def to_keys(self) -> dict[str, Any]:
        """The content of report.json."""
        bench = self.bench
        sections: dict[str, dict[str, Any]] = {}
        undefined = {}
        for section, figures in self.sections.items():
            sections[section] = dict(figures)
            for name, figure in figures.items():
                if isinstance(figure, Undefined):
                    sections[section][name], undefined[f"{section}.{name}"] = None, figure.reason
        sections["safety"]["verdict"] = self.verdict
        shafts = {"input": bench.input_units, "output": bench.output_units}
        return {
            "format": FORMAT,
            "mode": bench.settings.mode,
            "load_torque": bench.motion.peak_load,
            "damping": bench.damping,
            "train_efficiency": bench.efficiency,
            "steps": len(self.rows),
            "passed": self.passed,
            "failures": self.failures,
            "warnings": self.warnings,
            **sections,
            "undefined": undefined,
            "units": {k: {"position": u.position, "torque": u.torque} for k, u in shafts.items()},
            "scope": SCOPE,
            "schema": bench.schema.used_keys(),
        }


def make_report(
    schema: GearSchema, *, find_largest_load: bool = True, max_steps: int = MAX_STEPS
) -> Report:
    """Run a schema on the bench and judge it. Raises `InputError` if it cannot run or diverges."""
    bench = Bench(schema)
    rows, faults = bench.run(max_steps)
    safety = metrics.safety(schema.limits, rows)
    margin = safety["torque_margin_percent"]
    safety["largest_load"] = (
        largest_load(bench, margin, faults) if find_largest_load else Undefined("not asked for")
    )
    sections = {
        "kinematics": metrics.kinematics(bench, rows),
        "dynamics": metrics.dynamics(bench, rows),
        "safety": safety,
    }
    # A saturated motor's torque stops at its own limit, however far short of the need that is.
    verdict = "overloaded" if faults.motor_saturated else metrics.verdict_for(margin)
    report = Report(bench, rows, sections, verdict, warnings=list(bench.notes))
    _check_torque(report, faults)
    _check_direction(report)
    _check_rest_of_travel(report)
    _check_sharpness(report)
    _check_ratio(report)
    _check_motion(report, faults)
    return report


def _check_torque(report: Report, faults: RunFaults) -> None:
    margin, effort = report["torque_margin_percent"], report.bench.input_units.effort
    if faults.motor_saturated:
        report.failures.append(
            f"The motor saturates at the {effort} limit that the model gives it."
        )
    elif report.verdict == "overloaded":
        report.failures.append(f"The rating is exceeded: the margin is {margin:.1f} %.")
    elif report.verdict == "near_overload":
        report.warnings.append(f"The {effort} margin is under {WANTED_MARGIN:g} %.")
    if faults.load_clipped:
        report.failures.append("The model limits the load motor, so the load was not all applied.")

    bench, late = report.bench, metrics.steady(report.bench, report.rows)
    shafts = [("input", "tau_in", bench.input_units)]
    if bench.schema.limits.output_torque:
        shafts.append(("output", "tau_out", bench.output_units))
    for shaft, column, units in shafts:
        settled = metrics.peak(late[column])
        if metrics.peak(report.rows[column]) > _NOTABLY_MORE * settled:
            report.warnings.append(
                f"The start from rest sets the peak {shaft} {units.effort}; later it stays within"
                f" {settled:.4g} {units.torque}. Other gains or a slower sine would change it."
            )


def _check_direction(report: Report) -> None:
    """A load of the wrong sign would hold the model's weight up, and flatter the verdict."""
    bench, reference = report.bench, report.rows["q_ref"]
    load = bench.motion.peak_load / bench.schema.gear_ratio
    given, opposite = (
        measure(bench.train, (reference.min(), reference.max()), (each, each)).holding_torque
        for each in (load, -load)
    )
    if opposite > _NOTABLY_MORE * given:
        report.warnings.append(
            "The load offsets the model's own weight or springs. With the opposite sign, the input"
            f" would hold {opposite:.4g} {bench.input_units.torque}."
        )


def _check_rest_of_travel(report: Report) -> None:
    """The sine stops short of the limits, where an arm's weight or a spring may ask the most."""
    bench, reference = report.bench, report.rows["q_ref"]
    travel = bench.schema.limits.position
    if not travel or isinstance(bench.motion, DutyCycle):
        return
    load = bench.motion.peak_load / bench.schema.gear_ratio
    whole = measure(bench.train, travel, (load, load)).holding_torque / bench.efficiency
    swept = measure(bench.train, (reference.min(), reference.max()), (load, load)).holding_torque
    if whole > 1.02 * max(swept / bench.efficiency, metrics.peak(report.rows["tau_in"])):
        rating = bench.schema.limits.torque
        (report.failures if rating and whole >= rating[1] else report.warnings).append(
            "The sine misses the hardest part of the travel, where the input would hold"
            f" {whole:.4g} {bench.input_units.torque}. Raise simulation.amplitude to test it."
        )


def _check_sharpness(report: Report) -> None:
    bench, cycle = report.bench, report.bench.motion
    if not isinstance(cycle, DutyCycle):
        return
    inertia = measure(bench.train, (cycle.position.min(), cycle.position.max()), (0, 0)).inertia
    needed = inertia * cycle.bandwidth(inertia, bench.schema.gear_ratio)
    if needed > 2 * bench.settings.kd:
        report.warnings.append(
            "The gains smooth the duty cycle's sharpest ramp or shock, so the peak may be too low."
            f" It needs a kd of {needed:.3g}: leave out the gains and step, or run that part alone."
        )


def _check_ratio(report: Report) -> None:
    bench, measured = report.bench, report["measured_ratio"]
    declared, coupled = bench.schema.gear_ratio, bench.coupled_ratio
    if coupled and abs(declared / coupled - 1) > _RATIO_TOLERANCE:
        report.failures.append(f"gear_ratio is {declared:g}, but the model's is {coupled:g}.")
    elif not isinstance(measured, Undefined) and abs(declared * measured - 1) > _RATIO_TOLERANCE:
        hint = " Its couplings slip or its parts collide: `rov gear import` mends both."
        report.failures.append(
            f"gear_ratio is {declared:g}, but the model's output moved {measured:.6g} times as far"
            f" as its input, not {1 / declared:.6g}.{hint if coupled else ''}"
        )


def _check_motion(report: Report, faults: RunFaults) -> None:
    rows, limits = report.rows, report.bench.schema.limits.position
    unit = report.bench.input_units.position
    if faults.reached_stop:
        report.failures.append("A joint runs into its stop, which then carries part of the load.")
    if limits and goes_outside(rows["input_q"], limits):
        margin = report["position_margin_percent"]
        # The margin has a formula of its own, which knows only the upper limit.
        beyond = isinstance(margin, Undefined) or margin < 0
        (report.failures if beyond else report.warnings).append(
            f"The input moves from {rows['input_q'].min():.4g} to {rows['input_q'].max():.4g}"
            f" {unit}, outside its limits of {limits[0]:g} to {limits[1]:g} {unit}."
        )
    error, amplitude = report["position_error_rms"], np.ptp(rows["q_ref"]) / 2
    if not isinstance(error, Undefined) and 0 < _LOOSE_TRACKING * amplitude < error:
        report.warnings.append(
            f"The input strays {error:.3g} {unit} RMS from its reference, so this is not the motion"
            " asked for. Leave out kp, kd and timestep to have them derived for this load."
        )
