import pytest

from core import InputError
from core.llm import read_recording
from core.llm.keys import OPENAI, key_for, save_key
from core.llm.model import Answer

CODE = '```python\nTAGS = "<think>", "</think>"\n```'


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("a draft\n</think>\nfinal", "final"),
        ("<think>a draft\n```\nunclosed\n</think>\nfinal", "final"),
        (f"<think>a draft</think>{CODE}", CODE),
        (CODE, CODE),
        ('<<<<<<< SEARCH\nEND = "</think>"\n', '<<<<<<< SEARCH\nEND = "</think>"\n'),
        ("Strip `</think>` from it.", "Strip `</think>` from it."),
        ("<think>never finished", ""),
    ],
)
def test_reasoning_is_dropped_and_code_is_kept(text, reply):
    assert Answer(sample=0, text=text).reply == reply


def test_a_recording_is_read_in_sample_order_however_it_was_saved():
    saved = (
        b'\xef\xbb\xbf{"stage": "Repair", "sample_index": "7", "response": "b\xe2\x80\xa8", "other": 1}\r\n\r\n'
        b'{"stage": "repair", "sample_index": 2, "response": "a"}'
    )
    assert [answer.response for answer in read_recording(saved)] == ["a", "b\u2028"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"", "empty"),
        (b'\n{"stage": "files"', "Line 2"),
        (b'{"stage": "files", "response": ""}', "sample_index"),
        (b'{"stage": "fixes", "sample_index": 0, "response": ""}', "stage"),
        (b'{"stage": "files", "sample_index": 0, "response": ""}\n' * 2, "one run on one issue"),
        (b"[" * 100_000, "Line 1"),
    ],
    ids=len,
)
def test_a_bad_recording_is_refused_with_its_line_and_cause(saved, cause):
    with pytest.raises(InputError, match=cause):
        read_recording(saved)


def test_a_key_belongs_to_its_endpoint_and_its_file_to_its_owner(home, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "from-environment")
    save_key(home, "http://127.0.0.1:1/v1", " saved\n")
    endpoints = [OPENAI, "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"]
    assert [key_for(home, endpoint) for endpoint in endpoints] == ["from-environment", "saved", None]
    assert (home.path / "keys.json").stat().st_mode & 0o777 == 0o600
