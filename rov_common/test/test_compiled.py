"""Laws across processes. Each process tries many cases, because it takes a second to start."""

import json
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from rov_common import law_cache
from rov_common.compiled import large_law, law

HEAD = """
import enum, math, typing
import numba, numpy as np
from numba.extending import intrinsic, models, overload, register_model
from rov_common.compiled import large_law, law
"""
PAIR = "class Pair(typing.NamedTuple):\n  a: float\n  b: float = 5.0\n"
SWAP = ("a: float\n  b: float = 5.0", "b: float\n  a: float = 5.0")
RETURNS_1 = "@law\ndef inner(): return 1\n"

# A module whose `run()` gives 1, and an edit after which it gives 2. `other` is edited likewise.
CHANGES = {
    "code": ("@law\ndef run(): return 1", "1", "2"),
    "constant": ("K = 1\n@law\ndef run(): return K", "K = 1", "K = 2"),
    "array": ("A = np.array([0, 1])\n@law\ndef run(): return A[1]", "0, 1", "0, 2"),
    "default": ("@law\ndef f(x=1): return x\n@law\ndef run(): return f()", "x=1", "x=2"),
    "cell": ("def make(k): return law(lambda: k)\nmake(7)()\nrun = make(1)", "(1)", "(2)"),
    "nested_code": ("K = 1\n@law\ndef run(): return (lambda: K)()", "K = 1", "K = 2"),
    "nested_caller": (f"{RETURNS_1}@law\ndef run(): return (lambda: inner())()", "n 1", "n 2"),
    "later": (f"@law\ndef run(): return inner()\n{RETURNS_1}", "return 1", "return 2"),
    "imported": ("from pack.other import inner\n@law\ndef run(): return inner()", "", ""),
    "module": ("from pack import other\n@law\ndef run(): return other.inner()", "", ""),
    "dotted": ("import pack.other\n@law\ndef run(): return pack.other.inner()", "", ""),
    "aliased": ("from pack import other\n@law\ndef run():\n m = other\n return m.inner()", "", ""),
    "argument": (f"{RETURNS_1}f = law(lambda g: g())\nrun = lambda: f(inner)", "n 1", "n 2"),
    "recursive": (
        "@law\ndef f(n): return 1 if n == 0 else f(n - 1)\n@law\ndef run(): return f(3)",
        *("return 1", "return 2"),
    ),
    "mutual": (
        "@law\ndef f(n):\n if n <= 0: return 1\n return g(n - 1)\n"
        "@large_law\ndef g(n): return f(n - 1)\nrun = lambda: min(f(4), g(4))",
        *("return 1", "return 2"),
    ),
    "intrinsic": (
        "K = 1\n@intrinsic\ndef k(_): return numba.int64(), lambda c, b, s, a:"
        " c.get_constant(numba.int64, K)\n@law\ndef run(): return k()",
        *("K = 1", "K = 2"),
    ),
    "overload": (
        "def k(): pass\n@overload(k)\ndef _(): return lambda: 1\n@law\ndef run(): return k()",
        *("lambda: 1", "lambda: 2"),
    ),
    "generator": ("@law\ndef g(): yield 1\n@law\ndef run(): return next(g())", "1", "2"),
    "enum": ("class E(enum.Enum): A = 1\n@law\ndef run(): return E.A.value", "A = 1", "A = 2"),
    "fields_built": (f"{PAIR}@law\ndef run(): return Pair(1.0, 2.0).a", *SWAP),
    "field_default": (
        f"{PAIR}f = law(lambda: Pair(4.0, 0.0).a)\nrun = lambda: Pair(0.0).b - f()",
        *("5.0", "6.0"),
    ),
    "fields_given": (f"{PAIR}f = law(lambda p: p[1].a)\nrun = lambda: f((0, Pair(1., 2.)))", *SWAP),
    "fields_in_a_key": (
        f"{PAIR}class Box(numba.types.Type):\n  key = property(lambda self: self.inner)\n"
        "  def __init__(self, inner): self.inner = inner; super().__init__('Box')\n"
        "register_model(Box)(models.OpaqueModel)\n"
        "numba.extending.unbox(Box)(lambda t, o, c: numba.extending.NativeValue(o))\n"
        "@intrinsic\ndef place(_, box): return numba.int64(box), lambda c, b, s, a:"
        " c.get_constant(numba.int64, box.inner.fields.index('a') + 1)\n"
        "f = law(lambda box: place(box))\n"
        "run = lambda: f.compile((Box(numba.typeof(Pair(0.0))),))(None)",
        *SWAP,
    ),
}
# The same, with an edit that must compile nothing.
SPARED = f"""{PAIR}UNREAD = a = 1
@law
def inner(x: float): return Pair(x, x).a
@law
def run():
    if math.pi > 3: return inner(1.0)
    return 0.0
def warn(): return "Too deep"
"""
AFTERWARDS = f"""# A comment
{PAIR}  def method(self): pass
UNREAD = a = 2
def warn(): return "Too shallow"

@law
def run() -> float:
    "A docstring."
    if math.pi > 3:
        pass
        return inner(
            1.0,  # why
        )
    return 0.0
@law
def inner(x: int): return Pair(x, x).a
"""
# Prints each module's result, and whether it had to compile.
RUN = """
import importlib, json, sys
from numba.core import event
from rov_common.compiled import announce_compilation
announce_compilation(print)
results = {}
for name in sys.argv[1:]:
    with event.install_recorder("numba:compile") as recorder:
        results[name] = [importlib.import_module(f"pack.{name}").run(), bool(recorder.buffer)]
print(json.dumps(results))
"""


def start(folder, *arguments, **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | environment
    command = [sys.executable, "-B", "-c", *arguments]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def lines_of(process):
    lines = process.communicate()[0].splitlines()
    assert process.returncode == 0
    return lines


def write(folder, **modules):
    (folder / "pack").mkdir(exist_ok=True)
    for name, source in modules.items():
        (folder / "pack" / f"{name}.py").write_text(HEAD + source)


def test_the_cache_serves_until_something_that_a_law_depends_on_changes(tmp_path):
    names = [*CHANGES, "spared"]
    write(tmp_path, other=RETURNS_1, spared=SPARED, **{k: v[0] for k, v in CHANGES.items()})
    for process in [start(tmp_path, RUN, *names) for _ in range(2)]:  # at the same time
        announcement, results = lines_of(process)
        assert announcement.startswith("Compiling")
        assert {result for result, _ in json.loads(results).values()} == {1}

    cacheable = [name for name in names if name != "aliased"]  # whose use of `m` is not followed
    (results,) = lines_of(start(tmp_path, RUN, *cacheable))
    assert json.loads(results) == {name: [1, False] for name in cacheable}

    edited = {name: source.replace(old, new) for name, (source, old, new) in CHANGES.items()}
    write(tmp_path, other=RETURNS_1.replace("1", "2"), spared=AFTERWARDS, **edited)
    results = json.loads(lines_of(start(tmp_path, RUN, *names))[-1])
    assert results == {name: [2, True] for name in CHANGES} | {"spared": [1, False]}


def test_damaged_files_are_replaced_and_other_settings_are_kept_apart(tmp_path):
    def run(**environment):
        return json.loads(lines_of(start(tmp_path, RUN, "spared", **environment))[-1])["spared"]

    write(tmp_path, spared=SPARED)
    run()
    empty, cut, flipped = sorted((tmp_path / "cache" / "rov_laws").iterdir())
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-9])
    data = bytearray(flipped.read_bytes())
    data[len(data) // 2] ^= 1
    flipped.write_bytes(data)
    assert run() == [1, True]
    assert run() == [1, False]
    assert run(NUMBA_BOUNDSCHECK="1") == [1, True]


PROMPT = f"""{HEAD}
for k in (1, 2):
    exec(f"@law\\ndef inner(): return {{k}}\\n@law\\ndef outer(): return inner()")
    assert outer() == k
    space = dict(law=law)  # with no module's name
    exec(f"@law\\ndef f(n): return {{k}} if n == 0 else f(n - 1)", space)
    assert space["f"](2) == k

    class Pair(typing.NamedTuple):
        a: float
        b: float
    made = law(lambda: Pair(1.0, 2.0))()
    assert type(made) is Pair

one, two = [law(lambda x, k=k: x + k) for k in (1, 2)]
assert law(lambda: (one(0), two(0)))() == (1, 2)

K = 1
reader = law(lambda: K)
reader()
K = 2
assert law(lambda: reader())() == 2

BIG = np.arange(200_000.0)  # too large to copy into the code, which takes its address
assert law(lambda i: BIG[i])(7) == 7

early = law(lambda: late())
try:
    early()
except numba.TypingError:
    late = law(lambda: 3)
assert early() == 3

say = law(lambda x: print("x is", x))
law(lambda: say(1.5))()
"""


def test_laws_with_no_file_can_be_defined_again(tmp_path):
    for _ in ("cold", "warm"):
        assert lines_of(start(tmp_path, PROMPT)) == ["x is 1.5"]


def test_laws_run_where_nothing_can_be_written(tmp_path):
    (tmp_path / "cache").touch()  # a file stops even root
    write(tmp_path, spared=SPARED)
    assert json.loads(lines_of(start(tmp_path, RUN, "spared"))[-1]) == {"spared": [1, True]}


def test_a_read_only_install_uses_the_user_s_cache(tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(law_cache, "__file__", str(tmp_path / "law_cache.py"))
    monkeypatch.setattr(law_cache, "user_cache_dir", lambda *_, **__: tmp_path / "user")
    law_cache.save("name", 1)
    assert law_cache.load("name") == 1
    assert (tmp_path / "user" / "rov_laws" / "name").exists()


def test_the_files_longest_unused_are_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(law_cache, "folders", lambda: [tmp_path])
    for age, name in enumerate(("recent", "stale", "used")):
        law_cache.save(name, 1)
        os.utime(tmp_path / name, (100 - age, 100 - age))
    law_cache.load("used")
    monkeypatch.setattr(law_cache, "MAX_BYTES", 2 * (tmp_path / "used").stat().st_size)
    law_cache._trim.cache_clear()
    law_cache.save("new", 1)
    assert {path.name for path in tmp_path.iterdir()} == {"new", "recent", "used"}


@large_law
def root(x, out):
    if x < 0:
        raise ValueError("negative")
    out[0] = x**0.5
    return out


@law
def fourth_root(x, out):
    return root(root(x, out)[0], out)[0]


def test_a_law_is_callable_from_laws_from_python_and_from_plain_numba():
    out = np.zeros(1)
    assert fourth_root(16.0, out) == 2
    assert root(16.0, out=out) is out
    assert root.compile((numba.float64, numba.typeof(out)))(9.0, out)[0] == 3
    assert numba.njit(lambda x: fourth_root(x, np.zeros(1)))(81.0) == 3
    with pytest.raises(ValueError, match="negative"):
        fourth_root(-1.0, out)
