import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.agents.commands import command_from_call
from core.agents.steps import CommandCall
from core.agents.text_form import call_as_text, read_commands

WRITE = [("write", {"path": "a.py", "content": "x = 1\n"})]


def read(text):
    return [(call.name, command_from_call(call).model_dump(exclude_unset=True)) for call in read_commands(text)[1]]


@pytest.mark.parametrize(
    "text",
    [
        "I will write it.\n\n/write a.py\n```python\nx = 1\n```\nThat should do.",
        "`/write a.py`\r\n\r\n```\r\nx = 1\r\n```",
        "```\n/write a.py\nx = 1\n```",
        "```\n/write a.py\n```\n\n```python\nx = 1\n```",
        "````\n/write a.py\n```python\nx = 1\n```\n````",
        "1. /Write path=a.py\n   ```\n   x = 1\n   ```",
        "write a.py\n```python\nx = 1\n```",
        '/write {"path": "a.py", "content": "x = 1\\n"}',
        'Sure.\n<tool_call>{"name": "write", "arguments": {"path": "a.py", "content": "x = 1\\n"}}</tool_call>',
    ],
)
def test_a_command_is_found_as_models_write_it(text):
    assert read(text) == WRITE


def test_arguments_are_words_ranges_or_the_rest_of_the_line():
    text = "/cat a.py 3-7\n/grep 'def \\w+' src\n/run echo \"it's\" | wc\n/push fix\n/talk to=bo One.\n\nTwo.\n/stop"
    assert read(text) == [
        ("cat", {"path": "a.py", "start_line": 3, "end_line": 7}),
        ("grep", {"pattern": "def \\w+", "path": "src"}),
        ("run", {"command": 'echo "it\'s" | wc'}),
        ("push", {"branch": "fix"}),
        ("talk", {"to": "bo", "message": "One.\n\nTwo."}),
        ("stop", {}),
    ]


def test_prose_and_content_are_no_commands():
    assert read("Let me test this, then stop.\n/usr/bin/python is fine.\nSee /run for more.") == []
    content = "# Use\n```sh\n/stop\n```\n/delete a.py\n"
    assert read(f"/write README.md\n```markdown\n{content}```") == [
        ("write", {"path": "README.md", "content": content})
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/write a.py\n```\nx = (", "not closed"),
        ("/write a.py\n/stop", "A fenced block must follow"),
        ("/cat a.py b.py", "too many arguments"),
        ("/insert a.py\n```\nx\n```", "line: Field required"),
        ("/dance", "There is no command"),
    ],
)
def test_a_wrong_form_is_explained(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@given(st.lists(st.sampled_from(["```", "````py", "/stop", "", " x", "~~~", "'"]) | st.text("ab`/ "), max_size=8))
def test_any_content_survives_being_shown_as_text(lines):
    content = "".join(f"{line}\n" for line in lines)
    arguments = {"path": "a b.py", "old": "x\n", "new": content}
    assert read(call_as_text(CommandCall(name="edit", arguments=arguments))) == [("edit", arguments)]


@given(st.lists(st.sampled_from(["/write ", "/edit a", "/talk", "```", "\n", '{"name":', "'", "a.py ", "1-2", "}"])))
def test_whatever_is_read_can_be_stored(parts):
    for call in read_commands("".join(parts))[1]:
        assert CommandCall.model_validate_json(call.model_dump_json()) == call
