"""Values written as YAML that `rov_common.io.files` reads back unchanged."""

import json
import sys
from typing import Any

import yaml

from rov_common.io.files import TEXT_RESOLVERS


class _Dumper(yaml.SafeDumper):
    """The reader leaves scalars as text, so only what would read as null needs quotes."""

    yaml_implicit_resolvers = TEXT_RESOLVERS


for _kind in (bool, int, float):
    _Dumper.add_representer(_kind, lambda dumper, value: dumper.represent_str(repr(value)))


def as_file(keys: dict[str, Any]) -> bytes:
    """The content of a YAML file that holds these keys, in UTF-8."""
    text = yaml.dump(
        keys, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    return text.encode()


def as_line(value: Any) -> str:
    """A value as one line of YAML, for `--set` and for a cell of a table."""
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": sys.maxsize}
    text: str = yaml.dump(value, Dumper=_Dumper, default_flow_style=True, **options)
    text = text.removesuffix("\n...\n").strip()
    return text if text.isprintable() else json.dumps(value)
