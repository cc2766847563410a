import pytest

from rov_common import InputError
from rov_common.io.files import MAX_YAML_BYTES, find_file, read_yaml


def read(tmp_path, content):
    path = tmp_path / "file.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_yaml(path)


@pytest.mark.parametrize(
    "content",
    [
        "a: 1\nb: [x, y]\n",
        b"\xef\xbb\xbfa: 1\r\nb: [x, y]\r\n",
        "a: 1\nb: [x, y]\n".encode("utf-16"),
        "# A title\n\n---\nA: 1\n\nB:\n- x\n- y",
        '{"a": 1, "b": ["x", "y"]}',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == {"a": "1", "b": ["x", "y"]}


def test_json_may_be_indented_with_tabs(tmp_path):
    (tmp_path / "file.json").write_text('{\n\t"a": 1\n}')
    assert read_yaml(tmp_path / "file.json") == {"a": "1"}


def test_scalars_are_left_for_the_schema_to_type(tmp_path):
    keys = read(tmp_path, "a: 010\nb: 1:30\nc: no\nd:\n")
    assert keys == {"a": "010", "b": "1:30", "c": "no", "d": None}


def test_a_merge_key_fills_in_what_is_not_given(tmp_path):
    assert read(tmp_path, "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": "1", "y": "3"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a: 1\nb: 2\nA: 3", "line 3: a: given twice"),
        ("a: [1, 2\nb: 3", "line 2"),
        ("", "key: value"),
        ("- 1", "key: value"),
        ("name: café".encode("cp1252"), "UTF-8"),
        ("a: " + "[" * 64 + "]" * 64, "limit is 64 levels"),
        ("a: !!python/object/apply:os.getcwd []", "line 1"),
        ("#" * (MAX_YAML_BYTES + 1), "limit"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_names_itself_and_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"file\.yaml.*{cause}"):
        read(tmp_path, content)


@pytest.mark.parametrize("form", ["{{<<: [*k{0}, *k{0}]}}", "[*k{0}, *k{0}]", "[*k{1}]"])
def test_aliases_cannot_multiply_past_the_limit(tmp_path, form):
    levels = [f"k{n + 1}: &k{n + 1} {form.format(n, n + 1)}" for n in range(60)]
    with pytest.raises(InputError, match="limit of 250,000 values"):
        read(tmp_path, "\n".join(["k0: &k0 {x: 1}", *levels]))


def test_a_wrong_example_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean 'box150'"):
        find_file("vehicles", "box15")


def test_a_folder_does_not_hide_the_example_of_its_name(tmp_path):
    (tmp_path / "basic").mkdir()
    assert find_file("missions", "Basic", tmp_path).name == "basic.yaml"
