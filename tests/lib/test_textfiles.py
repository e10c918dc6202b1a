import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiences.lib.textfiles import decode, storable

WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
CHINESE = [
    "打印",
    "中",
    "Word和Excel",
    "PDF中",
    "把会议纪要打印两份。",
    "開啟檔案並列印",
    "“保存”",
    "完成 😀",
]
TRADITIONAL = ["列印", "開啟檔案並列印", "把會議記錄存成PDF。", "允許此功能"]
JAPANESE = ["ファイル", "表を印刷して", "PDFで保存する。"]
WESTERN = [
    "café",
    "don’t",
    "“Save”",
    "Größe",
    "ação",
    "AÇÃO",
    "l’été",
    "préféré",
    "5 €",
    "Save it—I’ll check later. Don’t close Word.",
    "rock’n’roll",
    "Sizes S–M–L",
    "5 µg·m",
    "Änderung bei 20 °C",
    "a – b",
    "«\xa0oui\xa0»",
]


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", *WIDE])
@pytest.mark.parametrize("padding", [0, 1, 4099])
def test_every_unicode_form_reads_the_same(encoding, bom, padding):
    data = f"{bom}name: 一份会议纪要\r\nb: 2\rc: 3".encode(encoding) + bytes(padding)
    assert decode(data) == "name: 一份会议纪要\nb: 2\nc: 3"


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (words, encoding)
        for encoding, texts in {
            "gb18030": CHINESE,
            "cp950": TRADITIONAL,
            "cp932": JAPANESE,
            "cp1252": WESTERN,
        }.items()
        for words in texts
    ],
)
@pytest.mark.parametrize("frame", ['{{"request": "{}"}}\n', "name: {}\n"])
def test_code_pages_are_told_apart_by_a_few_characters(words, encoding, frame):
    text = frame.format(words)
    assert decode(text.encode(encoding)) == text


def test_western_file_that_ends_in_an_accent():
    assert decode("name: café".encode("cp1252")) == "name: café"


@pytest.mark.parametrize("cut", [1, 2])
@pytest.mark.parametrize("start", ['"', '"打印'])
def test_utf8_cut_in_a_character_stays_utf8(start, cut):
    assert decode(f"{start}份".encode()[:-cut] + bytes(100)) == start


def test_utf8_damaged_in_the_middle_stays_utf8():
    assert decode("打印两份".encode()[:-1] + bytes(3000) + "{会议}".encode()).endswith("{会议}")


def test_storable_values():
    loop = []
    loop.append(loop)
    value = {
        1: "a\0b\ud800",
        "n": [float("nan"), 1.5],
        "d": datetime.date(2026, 1, 2),
        "s": {b"x"},
        "l": loop,
    }
    assert storable(value) == {"1": "ab\ufffd", "n": [None, 1.5], "d": "2026-01-02", "s": ["x"], "l": [None]}


@settings(derandomize=True, database=None, deadline=None)
@given(st.binary())
def test_any_bytes_give_storable_text(data):
    text = storable(decode(data))
    assert "\r" not in text
    assert json.loads(json.dumps(text, ensure_ascii=False).encode()) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")), st.sampled_from(["utf-8", *WIDE]))
def test_unicode_round_trips(words, encoding):
    text = f"request: {words}\n"
    assert decode(text.encode(encoding)) == text


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("’—–…“” "), st.sampled_from(["I", "s", "ll", "Word"])), min_size=1))
def test_english_with_typographic_marks_is_not_taken_for_japanese(parts):
    text = f"request: it{''.join(mark + word for mark, word in parts)}\n"
    assert decode(text.encode("cp1252")) == text
