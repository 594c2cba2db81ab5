"""The reader forgives pasted text, but that never changes or refuses a file that is valid."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from rackweave import documents
from rackweave.domain.errors import Refusal


class Texts(BaseModel):
    a: str
    b: str = ""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("yaml") / "file.yaml"

    def load(text):
        path.write_bytes(text.encode())
        return documents.load(path, Texts)

    return load


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('a: "x\ty"', "x\ty"),
        ("a:\t'x\ty'\t# tabs that separate\n\t\nb: z", "x\ty"),
        ('a: "x\\\ty"', "x\ty"),
        ("a: x\ty", "x\ty"),
        ("a:\n \tx\n \ty", "x y"),
        ('{\n\t"a": "x\ty"\n}', "x\ty"),
        ("a: |\t# why\n  x\ty  \n  \tz\n", "x\ty  \n\tz\n"),
        ("a: >\n  \u2022 one\n  \u2013 two\n  // three\n", "\u2022 one \u2013 two // three"),
        ("a: |-\n  <<<<<<< ours\n  ```\n", "<<<<<<< ours\n```"),
        ('a: "one\n  \u2022 two"', "one \u2022 two"),
        ("a: one\n  \u2013 two", "one \u2013 two"),
        ("a:\n  //server/share", "//server/share"),
        ("{a: //server/share /* x */, b: /*.tar}", "//server/share /* x */"),
        ('{"a": x // y\n}', "x // y"),
        ("{a: why? because}", "why? because"),
        ("a: rack\xa0#4\u2009:\xa0x\u200by", "rack\xa0#4\u2009:\xa0x\u200by"),
        ("a: ' x\xa0'", " x\xa0"),
        ('{"a": "x \u2028 y\x85z"}', "x \u2028 y\x85z"),
        ("a: \u2018x\u2019 or \u2018y\u2019", "\u2018x\u2019 or \u2018y\u2019"),
        ("<<: {b: &name x}\nb: &name y\na: *name", "y"),
        ("%YAML\t1.2\n---\n? a\n: !!str\tx\n...\n", "x"),
    ],
    ids=ascii,
)
def test_valid_yaml_is_read_untouched(load, text, value):
    assert load(text).a == value


PIECES = [*" \t\n\xa0\u200b\u2009#:-?,'\"\\{}x", "\u2022 ", "// ", "/*", "*/", "```", "---"]


@pytest.mark.system
@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([None, *"'\"|>"]))
def test_what_a_library_writes_is_read_back(load, text, style):
    texts = Texts(a=f"{text}.", b=f".{text}.")

    for flow in (False, True):
        options = {"default_style": style, "default_flow_style": flow, "allow_unicode": True}
        assert load(yaml.safe_dump(texts.model_dump(), width=20, **options)) == texts
    assert load(json.dumps(texts.model_dump(), indent="\t", ensure_ascii=False)) == texts


def test_a_comment_in_json_never_becomes_part_of_a_value(load):
    assert load('{"a": /* old */ "x\ty", // b\n}').a == "x\ty"


def test_a_markdown_fence_around_the_file_changes_nothing_inside(load):
    assert load('```yaml\na: "x\t\xa0y"\n```\n').a == "x\t\xa0y"


def test_a_tag_of_another_tool_is_refused_and_not_taken_for_text(load):
    with pytest.raises(Refusal, match=":1: a: the tag !include is not supported"):
        load("a: !include other.yaml")
