import base64
import hashlib
import io
import json
import tracemalloc
import unicodedata

import pytest

from experiences.readers import big_json, images, json_writing, long_texts, originals, read_path
from experiences.readers.jsontext import row_hash
from experiences.readers.records import Limits, SessionRecord

MIXED = 'Café 表格 😀 "quoted" C:\\new\\用户 e\u0301\n'
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256))).decode()


@pytest.fixture
def as_big(monkeypatch):
    def from_now_on():
        monkeypatch.setattr(big_json, "BIG_BYTES", 0)
        monkeypatch.setattr(originals, "BIG_BYTES", 0)
        monkeypatch.setattr(big_json, "_PIECE", 32 * 1024)
        monkeypatch.setattr(json_writing, "_PIECE", 1_000)

    return from_now_on


def plain(*texts):
    return {"request": "整理 😀", "steps": [{"action": "click", "observation": text} for text in texts]}


def chat(text):
    image = {"type": "image", "source": {"type": "base64", "data": PNG}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": text}, image]}
    call = {"type": "tool_use", "id": "1", "name": "bash", "input": {"command": text}}
    return [
        {"role": "user", "content": "整理 😀"},
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [result]},
    ]


def read(path, limits=Limits()):  # noqa: B008
    (item,) = read_path(path, limits)
    return (item, item.originals[0].read()) if isinstance(item, SessionRecord) else item.reason


@pytest.mark.parametrize("text", [MIXED * 1_500, "表格里有合计。😀" * 5_000], ids=["mixed", "chinese"])
@pytest.mark.parametrize("is_lines", [False, True])
@pytest.mark.parametrize(
    ("escaped", "encoding"), [(True, "utf-8"), (False, "utf-8-sig"), (False, "utf-16"), (False, "gb18030")]
)
def test_a_big_file_reads_as_a_small_one_does(tmp_path, as_big, text, is_lines, escaped, encoding):
    rows = chat(text) if is_lines else [plain(text)]
    written = "\r\n".join(json.dumps(row, ensure_ascii=escaped) for row in rows) + '\r\n{"ro' * is_lines
    path = tmp_path / "run.json"
    path.write_bytes(written.encode(encoding))
    whole = read(path)
    as_big()
    assert read(path) == whole
    assert whole[0].request == "整理 😀"


@pytest.mark.parametrize("gap", ["\ufeff", "\u3000", "\xa0\n"])
@pytest.mark.parametrize("before_the_cut", range(0, 8, 2))
def test_marks_between_rows_lose_no_row(tmp_path, as_big, gap, before_the_cut):
    first, *rest = (json.dumps(row, ensure_ascii=False).encode() for row in chat("Mark \ufeff{"))
    path = tmp_path / "run.jsonl"
    path.write_bytes(f"\n{gap}".encode().join([first.ljust(32 * 1024 - 4 - before_the_cut), *rest]))
    whole = read(path)
    as_big()
    assert read(path) == whole
    assert len(whole[0].row_hashes) > 1


def test_the_encoding_is_judged_from_far_apart_words(tmp_path, as_big, monkeypatch):
    session = plain("x" * 300_000, "表格里的这一行已经付款。" * 20) | {"request": "目录"}
    path = tmp_path / "run.json"
    path.write_bytes(json.dumps(session, ensure_ascii=False).encode("gbk"))
    as_big()
    monkeypatch.setattr(big_json, "_BYTES_TO_JUDGE", 128 * 1024)
    assert read(path)[0].request == "目录"


@pytest.mark.parametrize("pasted", ["```json\n%s\n```\n", "// Monday's run\n%s"])
def test_a_fence_or_comment_around_json_lines_is_no_damage(tmp_path, pasted):
    path = tmp_path / "run.jsonl"
    path.write_text(pasted % "\n".join(map(json.dumps, chat("ls"))))
    session = read(path)[0]
    assert (session.warnings, session.episodes[0].steps[0].actions[0].arguments) == ([], {"command": "ls"})


def test_a_wrong_escape_stays_wrong(tmp_path, as_big):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(plain("C:PATH" + "x" * 999)).replace("PATH", "\\用户"), encoding="utf-8")
    as_big()
    assert "Invalid \\escape" in read(path)


def test_a_row_hashed_in_pieces_keeps_its_hash(as_big):
    row = {"z": MIXED * 500, "a": [{"n": 1.0, "t": "ᄀ\u1161"}] * 500, "e\u0301": None}
    same = {"z": unicodedata.normalize("NFC", row["z"]), "a": [{"n": 1, "t": "가"}] * 500, "e\u0301": None}
    as_big()
    whole = json.dumps(same, sort_keys=True, separators=(",", ":"))
    assert row_hash(row) == hashlib.sha256(whole.encode()).hexdigest()


def test_one_emoji_does_not_multiply_the_memory(as_big, monkeypatch):
    monkeypatch.setattr(big_json, "_BYTES_TO_JUDGE", 256 * 1024)
    body = json.dumps(plain(*["Rows and a total. " * 5_000] * 40), ensure_ascii=False).encode()
    as_big()
    big_json.body_text(io.BytesIO("表格😀".encode()), "", Limits())
    tracemalloc.start()
    try:
        value = json.loads(big_json.body_text(io.BytesIO(body), "", Limits()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert value["request"] == "整理 😀"
    assert peak < 3 * len(body)


@pytest.mark.parametrize(
    ("session", "is_read"),
    [
        (plain("a, b " * 60_000), True),
        (plain("表格" * 50_000), True),
        (plain("a, b " * 60_000 + "😀"), False),
        (plain() | {"steps": [{"action": "a", "result": [{"a": 1}] * 4_000}]}, False),
    ],
    ids=["english", "chinese", "one wide text", "many values"],
)
def test_what_would_take_too_much_memory_is_refused(tmp_path, as_big, monkeypatch, session, is_read):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(session, ensure_ascii=False), encoding="utf-8")
    as_big()
    monkeypatch.setattr(big_json, "MEMORY_PER_ALLOWED_VALUE", 5)
    result = read(path, Limits(values=100_000))
    assert isinstance(result, tuple) if is_read else "MB of memory to read; the limit is" in result


def test_huge_texts_are_cut_but_identify_the_session_and_stay_in_its_original(tmp_path):
    results = []
    for middle in "ab":
        text = f"Start {'row ' * 50_000}{middle} {'row ' * 50_000}End"
        (tmp_path / "run.json").write_text(json.dumps(plain(text, "Short")))
        results.append(read(tmp_path / "run.json"))
    session, original = results[1]
    long, short = (step.observation for step in session.episodes[0].steps)
    assert len(long) <= long_texts.LONGEST_TEXT
    assert (long[:5], long[-3:], short) == ("Start", "End", "Short")
    assert "characters left out]" in long
    assert session.warnings == [long_texts.SHORTENED]
    assert json.loads(original)["steps"][0]["observation"] == text
    assert session.row_hashes != results[0][0].row_hashes


def test_many_long_texts_share_the_room(tmp_path, monkeypatch):
    monkeypatch.setattr(long_texts, "MOST_CHARACTERS", 10_000)
    (tmp_path / "run.json").write_text(json.dumps(plain(*["row " * 1_000] * 10, "Short")))
    texts = [step.observation for step in read(tmp_path / "run.json")[0].episodes[0].steps]
    assert 9_000 < sum(map(len, texts)) <= 10_000
    assert texts[-1] == "Short"


def test_an_image_is_decoded_in_pieces(monkeypatch):
    monkeypatch.setattr(images, "_PIECE", 7)
    data = bytes(range(200))
    assert images.inline_image(f"data:image/png;base64,{base64.encodebytes(data).decode()}").read() == data
