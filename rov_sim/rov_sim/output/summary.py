"""The summary.json of a run, a plan, a fit or a campaign."""

from typing import Any

from rov_common.io.output import to_json

FORMAT = 1


def summary_json(figures: dict[str, Any]) -> str:
    """Figures as JSON, headed by the version of the format."""
    return to_json({"format": FORMAT, **figures})
