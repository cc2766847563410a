"""Write all that is generated from the schemas: `python docs/generate.py`.

That is the tables of keys in these pages, and the tree of mission keys in `rov_common`.
"""

import json
import re
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from rov_common.mission import KEY_TREE, MissionBase
from rov_sim.mission import Mission

# Each table follows a comment that names its schema and the prefix of its keys.
_TABLE = re.compile(r"(<!-- keys: (\S+)\.(\w+)(?: (\S+))? -->\n)(?:\|.*\n)*")


def _default(field: FieldInfo) -> str:
    if "by default" in (field.description or "").lower() or field.default_factory:
        return ""
    if field.is_required():
        return "required"
    if "nan" in repr(field.default):
        return "derived"
    if field.default == ():
        return ""
    shown = list(field.default) if isinstance(field.default, tuple) else field.default
    return "" if shown is None else f"`{shown}`"


def _table(match: re.Match[str]) -> str:
    comment, module, name, prefix = match.groups("")
    rows = [
        f"| `{prefix}{key}` | {_default(field)} | {field.description} |\n"
        for key, field in getattr(import_module(module), name).model_fields.items()
    ]
    return "".join([comment, "| Key | Default | Meaning |\n", "|---|---|---|\n", *rows])


def _keys_inside(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return {key: _keys_inside(field.annotation) for key, field in kind.model_fields.items()}
    return {key: inner for part in get_args(kind) for key, inner in _keys_inside(part).items()}


def key_tree() -> str:
    """The keys that not every package reads, as JSON with a line for each top-level one."""
    tree = {k: v for k, v in _keys_inside(Mission).items() if k not in MissionBase.model_fields}
    return "{\n" + ",\n".join(f'"{key}": {json.dumps(tree[key])}' for key in tree) + "\n}\n"


def with_fresh_tables(page: str) -> str:
    """A page with each of its tables of keys written again."""
    return _TABLE.sub(_table, page)


if __name__ == "__main__":
    KEY_TREE.write_text(key_tree(), encoding="utf-8")
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(with_fresh_tables(path.read_text(encoding="utf-8")), encoding="utf-8")
