"""Finding users' files and the shipped examples, and reading YAML."""

import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from rov_common.errors import InputError, suggest

MAX_YAML_BYTES = 1024 * 1024
MAX_YAML_VALUES = 250_000
MAX_YAML_NESTING = 64
_EXAMPLES = (".yaml", ".json")


def examples(kind: str) -> dict[str, Path]:
    """The paths of the shipped examples in the folder config/`kind`, by name."""
    above = Path(__file__).parents
    installed = [prefix / "share" / "rov_common" / "config" for prefix in above]
    config = next(folder for folder in [above[3] / "config", *installed] if folder.is_dir())
    return {path.stem: path for path in (config / kind).glob("*") if path.suffix in _EXAMPLES}


def user_path(name: str | Path, base: Path = Path()) -> Path:
    """Resolve a path that a user typed, which may start with ~, against `base`."""
    return base / os.path.expanduser(name)  # noqa: PTH111 (pathlib's raises on "~$file")


def find_file(kind: str, name: str | Path, base: Path = Path()) -> Path:
    """Resolve a path relative to `base`, or else the name of a shipped example."""
    path = user_path(name, base)
    shipped = examples(kind)
    try:
        if path.is_file():
            return path
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    example = str(name).lower()
    if example in shipped:
        return shipped[example]
    cause = "not a plain file" if path.exists() else "no such file"
    raise InputError(f"{path}: {cause}, nor one of the shipped {kind}; {suggest(example, shipped)}")


#: Only nulls and merges are told from text.
TEXT_RESOLVERS = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to type, where YAML 1.1 would read 010 as 8."""

    yaml_implicit_resolvers = TEXT_RESOLVERS

    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self._depth = self._values = 0
        self._sizes: dict[yaml.Node, int] = {}

    def compose_node(self, parent: Any, index: Any) -> yaml.Node:
        """An alias counts as all that it stands for, since the schema will copy it."""
        mark, before, is_alias = self.get_mark(), self._values, self.check_event(yaml.AliasEvent)
        self._depth += 1
        if self._depth > MAX_YAML_NESTING:
            problem = f"nested too deeply; the limit is {MAX_YAML_NESTING} levels"
            raise yaml.MarkedYAMLError(None, None, problem, mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        # An alias inside its own anchor has no size yet, and no end.
        self._values += self._sizes.get(node, MAX_YAML_VALUES) if is_alias else 1
        self._sizes[node] = self._values - before
        if self._values > MAX_YAML_VALUES:
            problem = f"more than the limit of {MAX_YAML_VALUES:,} values, counting aliases in full"
            raise yaml.MarkedYAMLError(None, None, problem, mark)
        return node

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[Hashable] = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(None, None, "a key must be a word", key.start_mark)
            key.value = key.value.strip().lower()
            if key.value in seen:
                problem = f"{key.value}: given twice"
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            seen.add(key.value)
        return node


def parse_yaml(text: str | bytes, source: str) -> Any:
    """Parse YAML into dicts with lower-case keys, lists, text and None."""
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{source}: {line}{error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source}: not UTF-8 text ({error.reason}); save it as UTF-8") from None
    except ValueError as error:  # under an explicit tag, such as !!int
        raise InputError(f"{source}: {error}") from None
    except RecursionError:
        raise InputError(f"{source}: nested too deeply") from None


def read_bytes(path: Path, limit: int) -> bytes:
    """Read a whole file. Raises `InputError` if it is unreadable or over `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 1024:,} KiB")
    return content


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML file of keys and values."""
    content = read_bytes(path, MAX_YAML_BYTES)
    if path.suffix.lower() == ".json":  # JSON is YAML, but for its indenting with tabs
        content = content.replace(b"\t", b" ")
    keys = parse_yaml(content, str(path))
    if not isinstance(keys, dict):
        raise InputError(f"{path}: expected lines of the form 'key: value'")
    return keys
