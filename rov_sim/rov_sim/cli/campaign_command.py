"""`rov campaign`: fly every run that a campaign's folder still lacks, and report on them all."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from rov_common.compiled import announce_compilation
from rov_common.errors import InputError
from rov_common.interrupt import deferred_interrupts
from rov_common.io.files import examples, user_path
from rov_common.io.output import write_files
from rov_sim.campaign import folder as folders
from rov_sim.campaign.bundle import Bundle, program_digest
from rov_sim.campaign.loading import first_valid_scenario, load_bundle
from rov_sim.campaign.table import TABLE_FILE, read_rows
from rov_sim.campaign.workers.executor import Executor, rows_in_order
from rov_sim.campaign.workers.flying import compile_laws, fly_row
from rov_sim.campaign.workers.pool import LocalPool, core_count
from rov_sim.cli import terminal
from rov_sim.output.summary import summary_json
from rov_sim.scenario import Scenario

# SciPy's statistics and matplotlib are slow to import, and a bad file should not wait for them.
if TYPE_CHECKING:
    from rov_sim.campaign.analysis.findings import Findings


def campaign(
    name: str,
    overrides: Sequence[str],
    out: Path | None,
    workers: int | None,
    scheduler: str | None,
) -> bool:
    """Fly a campaign and print its findings. True if every run has its row, whatever they say."""
    announce_compilation(terminal.note)
    given = user_path(name).absolute()
    # `rov campaign envelope --out envelope` means the example, the second time too.
    is_example = bool(overrides or out) and name.lower() in examples("campaigns")
    is_resumed = folders.is_campaign(given) and not is_example
    if is_resumed and (overrides or out):
        raise InputError(f"{name}: a campaign's folder carries on as it is, with no --set or --out")
    bundle = folders.read_bundle(given) if is_resumed else load_bundle(name, overrides)

    if bundle.program != program_digest():
        return _show_other_version(bundle, given)
    with ExitStack() as cleanup:
        executor: Executor | None = None
        if scheduler is not None:  # first, so that a wrong address leaves no folder
            from rov_sim.campaign.workers.cluster import Cluster

            executor = cleanup.enter_context(closing(Cluster(scheduler, bundle, terminal.warn)))
        interrupted = cleanup.enter_context(deferred_interrupts())
        folder = given if is_resumed else folders.folder_for(bundle, name, out)
        cleanup.enter_context(folders.locked(folder))
        done, runs = folders.ready_table(folder, bundle), bundle.campaign.runs
        scenario = first_valid_scenario(bundle, folder)
        is_reported = done == runs and folders.is_finished(folder)
        if done < runs:
            terminal.note(f"{runs - done:,} of {runs:,} runs to fly, into {folder}")
            if executor is None:
                compile_laws(scenario)
                size = min(workers or core_count(), runs - done)
                executor = LocalPool(partial(fly_row, bundle, folder), size)
            with closing(executor):
                done = _fly(executor, bundle, folder, done, interrupted)
        if done:
            findings = _findings(bundle, folder, scenario, done)
            if not is_reported:
                _write_report(bundle, folder, findings)
            _show(folder, findings, findings.warnings())
        else:
            terminal.warn("Stopped before any run had ended. The same command carries on.")
    return done == runs


def _fly(executor: Executor, bundle: Bundle, folder: Path, done: int, interrupted: Event) -> int:
    """Gives the number of rows that there then are."""
    with terminal.progress("Flying the runs") as show_progress:
        for line in rows_in_order(executor, bundle.campaign, done, interrupted):
            folders.append_row(folder, line)
            done += 1
            show_progress(done / bundle.campaign.runs)
    return done


def _show_other_version(bundle: Bundle, folder: Path) -> bool:
    """Print what the folder holds and add nothing to it, so that versions are never mixed."""
    done = folders.count_stored_rows(folder, bundle)
    going_on = (
        "Another version of ROV Survey began it, and rows of two versions are never mixed. To go"
        f" on, fly it in a new folder: {folders.command_to_repeat(folder)}"
    )
    if not done:
        terminal.warn(f"Stopped before any run had ended. {going_on}")
        return False
    findings = _findings(bundle, folder, first_valid_scenario(bundle, folder, flyable=False), done)
    if findings.is_finished:
        terminal.note("Another version of ROV Survey flew these runs.")
    _show(folder, findings, findings.warnings(going_on))
    return findings.is_finished


def _findings(bundle: Bundle, folder: Path, scenario: Scenario, rows: int) -> "Findings":
    from rov_sim.campaign.analysis.findings import Findings
    from rov_sim.campaign.analysis.sample import sample_of

    sample = sample_of(bundle.campaign, islice(read_rows(folder / TABLE_FILE), rows))
    return Findings(bundle.campaign, sample, scenario)


def _write_report(bundle: Bundle, folder: Path, findings: "Findings") -> None:
    from rov_sim.campaign.analysis.report import render_report

    page, summary = render_report(bundle, findings), summary_json(findings.summary())
    write_files(folder, {"report.html": page, folders.SUMMARY_FILE: summary})


def _show(folder: Path, findings: "Findings", warnings: list[str]) -> None:
    remarks = [("Warning", text) for text in warnings]
    terminal.show_rows([*findings.headline(), *remarks, ("Campaign folder", str(folder))])
    for table in (findings.cause_table(), findings.effect_table(), findings.window_table()):
        if table.rows:
            terminal.show_table(table)
