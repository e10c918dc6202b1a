import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiences.lib.textfiles import EncodingError, decode, encoding_named, storable

WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
ENGLISH_ROW = '{"thought": "I need to open the File menu and then choose Print."}\n'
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
    "Gruß",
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
    "Änderung für die Größe",
    "a – b",
    "«\xa0oui\xa0»",
]


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", *WIDE])
@pytest.mark.parametrize("padding", [0, 2, 4099])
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


@pytest.mark.parametrize("text", ["name: café", "Gruß", "name: Gruß", "Viele Grüße, Gruß"])
def test_a_western_file_keeps_its_last_letter(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("rows", [0, 20, 20_000])
@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("é", "utf-8"),
        ("把会议纪要打印两份", "gbk"),
        ("開啟檔案～並列印‧", "cp950"),
        ("Größe ändern", "cp1252"),
    ],
)
def test_it_does_not_matter_how_much_english_comes_first(words, encoding, rows):
    text = ENGLISH_ROW * rows + f'{{"window": "{words}"}}\n'
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "BMW: 打印",
        "MZ é",
        "+AGE- ~{ab~}",
        "\x1b[0m",
        '<meta charset="gbk">打印',
        'é{"a": 1}',
        "目录",
    ],
)
def test_valid_utf8_is_read_as_utf8_whatever_else_it_resembles(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("zeros", [0, 101, 3000])
@pytest.mark.parametrize("later_run", ["", '{"request": "保存会议纪要"}\n'])
@pytest.mark.parametrize(("encoding", "cut"), [("utf-8", 1), ("utf-8", 2), ("gb18030", 1)])
def test_a_log_cut_inside_a_character_keeps_its_other_rows(encoding, cut, later_run, zeros, named):
    first = '{"request": "把会议纪要打印两份"}\n'
    data = (
        f'{first}{{"thought": "打印两份'.encode(encoding)[:-cut] + bytes(zeros) + later_run.encode(encoding)
    )
    text = decode(data, encoding if named else "")
    assert text.startswith(first) and text.endswith(later_run[1:])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Печать", "cp1251"),
        ("인쇄", "cp949"),
        ("目录", "gbk"),
        ("Ã©", "cp1252"),
        ("Änderung bei 20 °C", "cp1252"),
        ("打印: a", "utf-16"),
    ],
)
def test_a_named_encoding_beats_the_guess(text, encoding):
    assert decode(text.encode(encoding), encoding_named(encoding)) == text


@pytest.mark.parametrize(
    ("actual", "named", "said"),
    [
        ("gb18030", "utf-8", "not in utf-8: see line 2. It looks like gb18030."),
        ("utf-8", "cp1251", "not in cp1251.* It looks like utf-8."),
        ("utf-8", "iso8859-1", "It looks like utf-8."),
        ("utf-16", "iso8859-1", "It looks like utf-16."),
        ("utf-8", "utf-16", "not in utf-16"),
        ("utf-8", "utf-16-le", "not in utf-16-le"),
    ],
)
def test_a_named_encoding_that_the_file_is_not_in(actual, named, said):
    with pytest.raises(EncodingError, match=said):
        decode("a: 1\nb: 把会议纪要打印两份\n".encode(actual), named)


def test_names_of_encodings():
    assert [encoding_named(name) for name in (" GBK ", "Windows-1252", "")] == ["gbk", "cp1252", ""]
    for name in ("klingon", "base64", "rot13", "punycode", "a\0", "\ud800", "中文"):
        with pytest.raises(EncodingError, match="not a known encoding"):
            encoding_named(name)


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
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\r")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_round_trips(words, encoding):
    text = f"request: {words}\n"
    assert decode(text.encode(encoding)) == text
