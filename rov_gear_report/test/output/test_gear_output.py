import io

import numpy as np
from gear_models import run

from rov_gear_report.output.plots import thinned
from rov_gear_report.output.report_folder import write_rows


def test_the_csv_reads_back_to_the_last_digit():
    rows, file = run().rows, io.BytesIO()
    write_rows(file, rows)
    file.seek(0)
    assert np.array_equal(np.genfromtxt(file, delimiter=",", names=True), rows)


def test_a_plot_keeps_a_spike_of_one_step():
    values = np.zeros(1_000_003)
    values[[123_457, -2]] = 5, -7
    kept = thinned(values)
    assert len(kept) < 4000
    assert {123_457, len(values) - 2} <= set(kept)
