import pytest

from experiences.lesson import Lesson, Tip
from experiences.search import Candidate, blend, calibration_for, choose, rank, shared_words
from experiences.search.words import words_of

FREEZE = "Freeze the header row so it stays visible when I scroll"
NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]


@pytest.fixture
def ranked(embedder):
    def ranked(request, *library, relevance="normal"):
        wordings = [[entry] if isinstance(entry, str) else entry for entry in library]
        candidates = [Candidate(n, blend(embedder.embed(texts)), texts) for n, texts in enumerate(wordings)]
        return rank(request, embedder.embed([request])[0], candidates, calibration_for(embedder), relevance)

    return ranked


@pytest.mark.parametrize(
    ("asked", "fits"),
    [
        (FREEZE, True),
        ("Keep the header visible while scrolling", True),
        ("冻结标题行，滚动时保持可见", True),
        ("スクロールしても見出し行が見えるように固定して", True),
        ("Sort the sheet by date", False),
        ("Create a chart in Excel", False),
        ("Order a pizza", False),
        ("订一张去上海的机票", False),
        ("?!", False),
    ],
)
def test_the_floor_in_a_library_of_one(ranked, asked, fits):
    assert ranked(asked, FREEZE)[0].fits is fits


@pytest.mark.parametrize(
    "asked", ["Open the calculator", "Print the document", "Empty the bin", "Mute the call"]
)
def test_two_bare_commands_are_not_alike_for_their_shape(ranked, asked):
    assert not ranked(asked, "Close the workbook")[0].fits


def test_look_alikes_do_not_hide_each_other(ranked):
    library = [f"Send the weekly report to {name} by email" for name in NAMES]
    assert all(scored.fits for scored in ranked("Mail my boss the summary of this week", *library))
    assert not any(scored.fits for scored in ranked("Empty the recycle bin", *library))


def test_each_level_lets_through_no_more_than_the_one_before(ranked):
    library = [FREEZE, "Freeze a column", "Hide a row", "Scroll to the end", "Bold the header", "Buy milk"]
    counts = [
        sum(scored.fits for scored in ranked("Lock the header row", *library, relevance=level))
        for level in ("off", "loose", "normal", "strict")
    ]
    assert counts == sorted(counts, reverse=True)
    assert counts[0] == len(library) > counts[1] > counts[3]


def test_another_wording_finds_it_and_is_named(ranked):
    assert not ranked("Pin the titles", "Use Freeze Panes")[0].fits
    best = ranked("Pin the titles", ["Use Freeze Panes", "Pin the titles of the columns"])[0]
    assert (best.fits, best.wording) == (True, "Pin the titles of the columns")


@pytest.mark.parametrize("asked", ["Enable Bluetooth", "Switch Bluetooth on", "打开蓝牙"])
def test_a_short_rewording_fits_in_a_library_of_one(ranked, asked):
    assert ranked(asked, "Turn on Bluetooth")[0].fits


def test_a_translation_fits_among_requests_of_its_own_shape(ranked):
    library = [
        "Turn on Bluetooth",
        "打开飞行模式",
        "关闭自动保存",
        "显示标尺",
        "调高屏幕亮度",
        "开始录屏",
        "Lock the screen",
    ]
    assert [scored.wording for scored in ranked("打开蓝牙", *library) if scored.fits] == ["Turn on Bluetooth"]


@pytest.mark.parametrize("asked", ["Get rid of the picture", "删除图片"])
def test_words_alone_match_synonyms_and_translations(asked):
    candidates = [Candidate(1, None, ["Delete the image"]), Candidate(2, None, ["Print the invoice"])]
    best, other = rank(asked, None, candidates, None)
    assert best.id == 1
    assert best.words >= 0.5 > other.words


def test_a_tie_goes_to_the_newer_whatever_the_order():
    candidates = [Candidate(number, None, [FREEZE]) for number in (2, 3, 1)]
    assert [scored.id for scored in rank(FREEZE, None, candidates, None)] == [3, 2, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [("Print 2 copies", "print 30 COPIES!"), ("打开Ｅｘｃｅｌ", "打开 excel"), ("ｺﾋﾟｰする", "コピーする")],
)
def test_case_width_and_numbers_make_no_difference(one, other):
    assert words_of(one).likeness(words_of(other)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("asked", "wording", "shared"),
    [
        ("Freeze the headers", FREEZE, ["Freeze", "headers"]),
        ("在Excel里做数据透视表", "用数据透视表汇总excel", ["Excel", "数据透视表"]),
        ("ファイルを圧縮して", "写真を圧縮する", ["を圧縮"]),
    ],
)
def test_shared_words_are_spelled_as_asked(asked, wording, shared):
    assert shared_words(asked, wording) == shared


def procedure(step, app="excel"):
    return Lesson(request=FREEZE, applications=[app], plan=[step])


def pitfall(warning):
    return Lesson(request=FREEZE, applications=["excel"], kind="pitfall", tips=[Tip(text=warning)])


@pytest.mark.parametrize(("count", "served"), [(1, [3]), (2, [3, 1]), (3, [3, 1, 2]), (4, [3, 1, 2, 4])])
def test_the_best_procedure_leads_and_a_pitfall_comes_along(count, served):
    lessons = {
        1: pitfall("Not Split"),
        2: pitfall("Leave editing"),
        3: procedure("View"),
        4: procedure("Alt W"),
    }
    assert choose(lessons, count, lambda *_: 1.0)[0] == served


def test_a_pitfall_takes_the_place_of_a_lesser_procedure():
    lessons = {1: procedure("View"), 2: procedure("Alt W"), 3: pitfall("Not Split")}
    assert choose(lessons, 2, lambda *_: 1.0) == ([1, 3], {2: "top_k"})


def test_a_near_copy_stays_if_it_has_a_tip_that_the_others_lack():
    def share(*tips):
        return procedure("Click Share").changed(tips=[Tip(text=tip) for tip in tips])

    wait, policy = "Wait for the sync icon first.", "Never use 'Anyone with the link'."
    lessons = {1: share(wait), 2: share(policy), 3: share(policy, wait), 4: share()}
    assert choose(lessons, 5, lambda *_: 1.0) == ([1, 2], {3: "copy", 4: "copy"})


def test_warnings_that_differ_in_one_word_are_both_served():
    lessons = {1: pitfall("Never share more than 5 rows"), 2: pitfall("Never share more than 50 rows")}
    assert choose(lessons, 5, lambda *_: 1.0) == ([1, 2], {})


def test_a_copy_says_the_same_for_the_same_request_and_application():
    lessons = {
        1: procedure("Click View"),
        2: procedure("Click the View tab"),
        3: procedure("Click View", "calc"),
    }
    assert choose(lessons, 5, lambda *_: 0.9) == ([1, 3], {2: "copy"})
    assert choose(lessons, 5, lambda *_: 0.3) == ([1, 2, 3], {})
