import pytest

from experiences.language import VALUE, concepts_of, parts_of, remembered, terms_of
from experiences.language import lexicon as known


@pytest.mark.parametrize(
    "texts",
    [
        ["Delete", "remove", "Get rid of", "deleting", "删除"],
        ["the Messages", "the e-mail", "邮件"],
        ["Turn on Bluetooth", "Enable Bluetooth", "打开蓝牙"],
        ["unfreeze", "解冻"],
        ["gadget", "Gadgets"],
    ],
)
def test_synonyms_inflections_and_translations_share_a_concept(texts):
    assert len({tuple(t.concept for t in terms_of(text) if t.role != "filler") for text in texts}) == 1


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Please email the link", "Please:filler email:verb the:filler link:thing"),
        ("Link the first email", "Link:verb the:filler first:choice email:thing"),
        ("Turn it on on Monday", "Turn:verb it:filler on:choice on:filler Monday:word"),
        ('Type "delete it"', "Type:verb delete:word it:word"),
        (f"Open {VALUE} C:\\save\\a.txt", "Open:verb C:\\save\\a.txt:word"),
        ("请打开下载文件夹", "请:filler 打开:verb 下载:word 文件夹:thing"),
        ("İß don’t save", "İß:word don’t:filler save:verb"),
    ],
)
def test_a_role_depends_on_the_place_in_the_sentence(text, roles):
    assert " ".join(f"{text[term.start : term.end]}:{term.role}" for term in terms_of(text)) == roles


def test_concepts_leave_out_names_and_values():
    assert (
        concepts_of('Remove the 3 photos of Ann named "Table"')
        == concepts_of("删除照片")
        == {"delete", "picture"}
    )


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "Total the sales and add the total to the report",
            ["Total the sales", "add the total to the report"],
        ),
        ("Select a, b and c and click Submit.", ["Select a, b and c", "click Submit"]),
        ("Sum it in Excel, and in Word add the total", ["Sum it in Excel", "in Word add the total"]),
        ("Open a.txt; rename it. Then dedupe the list", ["Open a.txt", "rename it", "dedupe the list"]),
        ('Type "a and click b" and press Enter', ['Type "a and click b"', "press Enter"]),
        ("1. Open Word 2. Type hello", ["Open Word", "Type hello"]),
        ("After saving the file, close Word", ["saving the file", "close Word"]),
        ("Close Word after saving the file", ["saving the file", "Close Word"]),
        ("Before closing Word, save the file", ["save the file", "closing Word"]),
        ("在Excel里求和，再把结果写到Word里", ["在Excel里求和", "把结果写到Word里"]),
        ("保存文件之后关闭Word", ["保存文件", "关闭Word"]),
        (" ", []),
    ],
)
def test_parts_come_in_the_order_of_doing(text, parts):
    assert [text[start:end] for start, end in parts_of(text)] == parts


@pytest.mark.parametrize(
    "text",
    [
        "Search for salt and pepper",
        "Copy and paste the text",
        "Open the report. I will call you later",
        "Reply to Ann: thanks. See you soon",
        "Freeze the row so that it stays when I scroll",
        "Insert a row after row 3",
        "Open the form (fill it and send it)",
        "按照好评优先排序",
    ],
)
def test_one_part(text):
    assert parts_of(text) == [(0, len(text))]


def test_long_texts_are_not_kept():
    worked_out = []
    work = remembered(1000)(worked_out.append)
    for text in ["short", *(f"{number:0500}" for number in range(100))] * 2:
        work(text)
    assert (worked_out.count("short"), worked_out.count("0" * 500)) == (1, 2)


def test_every_action_in_a_table_has_words():
    actions = {sense for entry in known.ENTRIES.values() for sense in entry.senses}
    tables = [
        known.KIN,
        known.OPPOSITES,
        known.ALIKE_FOR_FEATURES,
        known.VAGUE,
        known.PREPARING,
        known.GIVING,
    ]
    named = set().union(*tables, known.NEGATIVE, known.WEIGHTY, known.CARRYING, known.NAMED_BY_NOUN)
    assert {action for action in named - actions if action.removeprefix("un-") not in actions} == set()
