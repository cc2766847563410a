"""What the rows of a campaign show, as data and in words."""

import math
from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np

from rov_sim.campaign.analysis.sample import Sample
from rov_sim.campaign.analysis.statistics import CONFIDENCE, PASSED, chance_of, effects_in
from rov_sim.campaign.analysis.windows import Window, runs_by_start, windows_of
from rov_sim.campaign.settings import Campaign
from rov_sim.campaign.sweeps import START, write_time
from rov_sim.campaign.table import FAILED, NO_PLAN
from rov_sim.cli.terminal import Table
from rov_sim.scenario import Scenario
from rov_sim.scoring.verdict import percent

_SPREAD = {"least": 0, "p5": 5, "median": 50, "p95": 95, "most": 100}
_MOST_INPUTS = 3  # named for each figure


class Findings:
    """The chance of a pass, its causes and the inputs that matter. `scenario` is any run's."""

    def __init__(self, campaign: Campaign, sample: Sample, scenario: Scenario) -> None:
        self.campaign, self.sample, self.scenario = campaign, sample, scenario
        self.chance = chance_of(int(sample.passed.sum()), len(sample.passed))
        self.causes = sample.count_causes()
        self.passes_with_warnings = int((sample.passed & sample.warnings.warned()).sum())
        self.passes_needing_infill = int(sample.needed_infill.sum())
        self.effects = effects_in(sample)
        self.spreads = {
            name: np.nanpercentile(values, list(_SPREAD.values())).tolist()
            for name, values in sample.figures.items()
        }

    @property
    def is_finished(self) -> bool:
        """Whether every run of the campaign has its row."""
        return self.chance.runs == self.campaign.runs

    @cached_property
    def ranked_inputs(self) -> list[str]:
        """The inputs that vary, ordered by their effect on passing and then on the figures."""
        names = [effect.input for found in self.effects.values() for effect in found]
        names += [name for name, factor in self.sample.factors.items() if factor.varies]
        return list(dict.fromkeys(names))

    @cached_property
    def starts(self) -> dict[datetime, list[int]]:
        """The runs flown at each start of the tide; empty unless that start is swept."""
        variation, tide = self.campaign.vary.get(START), self.scenario.mission.tide
        if not (variation and variation.choices and tide):
            return {}
        return runs_by_start(self.campaign, self.chance.runs, tide)

    @cached_property
    def windows(self) -> list[Window]:
        """The go and no-go spans of a swept start, in order."""
        return windows_of(self.starts, self.sample, self.campaign.go_threshold)

    @cached_property
    def run_warnings(self) -> list[dict[str, Any]]:
        """Each kind of warning that the runs gave, with its counts, as summary.json has it."""
        warnings, passed = self.sample.warnings, self.sample.passed
        return [
            {
                "number": kind.number,
                "message": kind.message,
                "runs": int(warnings.warned(kind).sum()),
                "passes": int(warnings.warned(kind)[passed].sum()),
                "example_run": int(kind.example["index"]),
            }
            for kind in warnings.kinds
        ]

    def summary(self) -> dict[str, Any]:
        """The keys of summary.json."""
        windows = [
            asdict(each)
            | {
                "first_start": write_time(each.first_start),
                "last_start": write_time(each.last_start),
                "warnings": [{"number": k, "runs": n} for k, n in each.warnings.items()],
            }
            for each in self.windows
        ]
        return {
            "finished": self.is_finished,
            "runs": self.campaign.runs,
            "replan": self.campaign.replan,
            "chance": {**asdict(self.chance), "confidence": CONFIDENCE},
            "passes_with_warnings": self.passes_with_warnings,
            "passes_needing_infill": self.passes_needing_infill,
            "warnings": self.run_warnings,
            "causes": self.causes,
            "runs_with_no_plan": sum(self.sample.unplanned.values()),
            "effects": self.effects,
            "figures": {k: dict(zip(_SPREAD, v, strict=True)) for k, v in self.spreads.items()},
            **({"go_threshold": self.campaign.go_threshold, "windows": windows} if windows else {}),
        }

    def headline(self) -> list[tuple[str, str]]:
        """The count and the chance of a pass, labelled for people."""
        chance = self.chance
        high = percent(math.ceil(chance.high * 1000) / 1000)  # rounded outwards, as the low one is
        warned = (
            f", {self.passes_with_warnings:,} with warnings" if self.passes_with_warnings else ""
        )
        return [
            ("Passed", f"{chance.passes:,} of {chance.runs:,} runs{warned}"),
            ("Chance of a pass", percent(chance.estimate)),
            (f"{CONFIDENCE * 100:.0f} % interval", f"{percent(chance.low)} to {high}"),
            *([] if self.campaign.replan else [("Plan", "The same in every run")]),
        ]

    def warnings(self, going_on: str = "The same command carries on.") -> list[str]:
        """Sentences on what limits the findings, then the runs' own warnings.

        `going_on` is the advice if the campaign was stopped.
        """
        found = []
        if not self.is_finished:
            found.append(
                f"Stopped after {self.chance.runs:,} of {self.campaign.runs:,} runs. {going_on}"
            )
        if row := next((each for each in self.sample.examples if each["cause"] == FAILED), None):
            found.append(
                f"{self.causes[FAILED]:,} of the runs could not be flown, and count as not passing."
                f" The first is run {row['index']}: {row['message']}"
            )
        for cause, count in self.sample.unplanned.items():
            examples = (each for each in self.sample.examples if each["outcome"] == NO_PLAN)
            row = next(each for each in examples if each["cause"] == cause)
            found.append(
                f"No dive is possible in {count:,} of the runs, such as run {row['index']}:"
                f" {row['message'].rstrip('.')}."
            )
        if self.chance.passes and self.scenario.mission.requirements.coverage is None:
            found.append("The mission has no requirements.coverage, so a run can pass with gaps.")
        if self.passes_needing_infill:
            found.append(
                f"{self.passes_needing_infill:,} of the {self.chance.passes:,} passes needed"
                f" infill, such as run {self.sample.needed_infill.argmax()}: the planned route"
                " alone fell short of the required coverage."
            )
        return found + [
            f"[{each['number']}] {each['message']} In {each['runs']:,} of {self.chance.runs:,}"
            f" runs, of which {each['passes']:,} passed; see run {each['example_run']}."
            for each in self.run_warnings
        ]

    def cause_table(self) -> Table:
        """How many runs each cause kept from passing."""
        rows = [
            [cause, f"{n:,}", percent(n / self.chance.runs)] for cause, n in self.causes.items()
        ]
        return Table("Limiting causes", ["Cause", "Runs", "Share"], rows)

    def effect_table(self) -> Table:
        """The inputs that explain most of the spread of passing and of each figure."""
        rows = [
            [name, ", ".join(f"{e.input} ({e.share * 100:.0f} %)" for e in found[:_MOST_INPUTS])]
            for name, found in self.effects.items()
        ]
        if PASSED not in self.effects:
            is_mixed = 0 < self.chance.passes < self.chance.runs
            alike = "every run passed" if self.chance.passes else "no run passed"
            rows.insert(0, [PASSED, "none stands out from the noise" if is_mixed else alike])
        headings = ["To", "Inputs, and the share of its spread that each explains"]
        return Table("Which inputs matter", headings, rows, (0, 1))

    def spread_table(self) -> Table:
        """The least, the most and three percentiles of each figure."""
        rows = [[name, *(f"{v:,.5g}" for v in values)] for name, values in self.spreads.items()]
        return Table("Figures", ["Figure", "Least", "5 %", "Median", "95 %", "Most"], rows)

    def window_table(self) -> Table:
        """The go and no-go spans of a swept start, each with its limiting cause and warnings."""
        rows = [
            [
                ("go, warned" if each.warnings else "go") if each.go else "NO-GO",
                *(
                    write_time(time).replace("T", " ")
                    for time in (each.first_start, each.last_start)
                ),
                f"{each.passes} of {each.runs}",
                (f"ended by {each.cause}" if each.cause else "lasts to the end of the sweep")
                if each.go
                else each.cause,
            ]
            for each in self.windows
        ]
        title = f"Windows: a start is go if {self.campaign.go_threshold * 100:g} % of its runs pass"
        headings = ["", "First start", "Last start", "Passed", "Limiting cause"]
        if self.passes_needing_infill:
            headings.append("Needed infill")
            for row, each in zip(rows, self.windows, strict=True):
                row.append(f"{each.passes_needing_infill} of {each.passes}")
        if self.run_warnings:
            headings.append("Runs warned")
            for row, each in zip(rows, self.windows, strict=True):
                row.append(", ".join(f"[{kind}] in {n:,}" for kind, n in each.warnings.items()))
        return Table(title, headings, rows, (0, 1, 2, 4, 5, 6))
