"""Reports as self-contained pages, in which users' text stays text."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

#: The colours that every plot shares.
BLUE, ORANGE, RED, MINT = "#0b62a4", "#e08a1e", "#d1495b", "#b9e0d2"
PURPLE, SLATE, GREY = "#6d5a8d", "#39424a", "#8e99a3"


def png(figure: Figure) -> bytes:
    """Render a matplotlib figure as a PNG image."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()


def render_page(template: Path, **values: Any) -> str:
    """Fill a template that extends page.html.jinja. Its `embedded` filter makes a PNG a URL."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters["embedded"] = lambda png: (
        f"data:image/png;base64,{base64.b64encode(png).decode()}"
    )
    return pages.get_template(template.name).render(values)
