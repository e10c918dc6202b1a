import copy
import random

import pytest

from experiences.lesson import FirstStep, Lesson, Tip
from experiences.readers.records import Action, Attachment, EpisodeRecord, StepRecord
from experiences.safety import Masker

MASKER = Masker()
# Made up, and joined here so that scanners do not take them for real ones.
KEY = "sk-" + "a1B2" * 6
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "Ab1+" * 16
MASKED = [
    ("Write to li.wei+x@example.co.uk.", "Write to <email>."),
    ("发给li@example.com然后关闭", "发给<email>然后关闭"),
    (f"用{KEY}登录", "用<api-key>登录"),
    ("ghp_" + "aB3" * 12, "<api-key>"),
    ('{"api_key": "0a1b2c3d4e5f6a7b"}', '{"api_key": "<api-key>"}'),
    ("Authorization: Bearer abc123def456ghi", "Authorization: Bearer <token>"),
    ("eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln", "<token>"),
    (f"{PEM}\n-----END RSA PRIVATE KEY----- next", "<private-key> next"),
    (f"{PEM} is cut off", "<private-key> is cut off"),
    ("postgres://app:p@ss@db.example.com/x", "postgres://app:<password>@db.example.com/x"),
    ("Call +44 20 7946 0958 or (212) 555-0142.", "Call <phone> or <phone>."),
    ("(+44)7700900123.", "<phone>."),
    ("打开/home/jo然后运行", "打开/home/<user>然后运行"),
    ("212-555-0142, +1 212 555 0142", "<phone>, <phone>"),
    ("打给13800138000或+86 138 0013 8000吧", "打给<phone>或<phone>吧"),
    ("手机１３８００１３８０００", "手机<phone>"),
    ("phone number is 2125550142", "phone number is <phone>"),
    ("卡号4111111111111111。", "卡号<card>。"),
    ("4111 1111 1111 1111 123, 3782 822463 10005", "<card> 123, <card>"),
    ("身份证11010519491231002X号", "身份证<id-number>号"),
    (r"C:\Users\Jo Ann Li\a.txt", r"C:\Users\<user>\a.txt"),
    (r'"c:\\users\\张伟\\a.txt"', r'"c:\\users\\<user>\\a.txt"'),
    (r"Open 'C:\Users\jo' and wait.", r"Open 'C:\Users\<user>' and wait."),
    ("打开/home/jo/a 和 /Users/jo.li/b", "打开/home/<user>/a 和 /Users/<user>/b"),
    ("file:///C:/Users/jo/a", "file:///C:/Users/<user>/a"),
    ("My password is hunter2. Type hunter2 twice", "My password is <password>. Type <password> twice"),
    ("the password for the wifi is sunshine", "the password for the wifi is <password>"),
    ("Set the password to 'two words'", "Set the password to '<password>'"),
    ("Log in with password Tr0ub4dor&3 now", "Log in with password <password> now"),
    ("密码是abc123然后登录", "密码是<password>然后登录"),
    ("密码：“芝麻开门”", "密码：“<password>”"),
    ("Server=a;Pwd=x9!k;Database=b", "Server=a;Pwd=<password>;Database=b"),
    ('{"password": "open sesame"}', '{"password": "<password>"}'),
    ("Type 'sesame' into 'Confirm password'", "Type '<password>' into 'Confirm password'"),
    ("在“密码”中输入“sesame”", "在“密码”中输入“<password>”"),
]
ORDINARY = [
    "=SUM(A1:B20)+12345678901",
    "2026-03-14 10:30:00 +0800, 03/14/2026, 20260314103000",
    "$13800138000.00, 1,234,567.89, +1234567.89, 0.13800138000",
    "Version 10.0.19045.3803 at 192.168.100.1001",
    "Order 112-555-0142, order #13800138000, 订单号13800138000, 113-4567890-1234567",
    "4111111111111112 and 110105194912310021",
    "100 200 3000 4000",
    "Click 'Password', then 'OK'",
    "Type into 'Password' and click 'Next'",
    "Click 'Password:' then 'OK'",
    "Click the password 'Show' button",
    "reset my password to continue",
    "The password is required, the password is too short and the password was changed.",
    "Password: at least 8 characters",
    "Password-protect the file; open Password Manager",
    "密码是什么？修改密码为新的。密码为8位",
    "Pin 'Excel' to the taskbar; the pin is on the map",
    r"C:\Users\Public\a, C:\Users\%USERNAME%\b, https://example.com/home/index",
    "logo@2x.png, task-management-overview-2026, max_tokens: 4096",
    "http://localhost:8080/a@b",
]


def episode_of(*actions, request="Sign in", **step):
    return EpisodeRecord(request, steps=[StepRecord([action], **step) for action in actions])


def arguments_of(episode):
    return [step.actions[0].arguments for step in MASKER.episode(episode).steps]


@pytest.mark.parametrize(("text", "masked"), MASKED)
def test_masks(text, masked):
    assert MASKER.text(text) == masked
    assert MASKER.text(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_leaves_ordinary_text(text):
    assert MASKER.text(text) == text


def test_masking_twice_changes_nothing():
    chance, texts = random.Random(1), [text for text, _ in MASKED] + ORDINARY
    for _ in range(500):
        once = MASKER.text(chance.choice([" ", "，", "\n"]).join(chance.sample(texts, 3)))
        assert MASKER.text(once) == once


@pytest.mark.parametrize("control", ["Password", "txtPwd", "Enter your PIN", "请输入密码", "API key"])
def test_a_typed_password_is_masked_everywhere(control):
    secret = 'blue"moon7'
    action = Action("set_edit_text", {"text": secret + "{ENTER}"}, control, error=r'no "blue\"moon7"')
    episode = episode_of(action, request=f"用{secret}登录", window=secret, plan=[secret], thought=secret)
    episode.outcome_reason, episode.final_screenshot = secret, Attachment("end.png", bytes)
    before = copy.deepcopy(episode)
    masked = MASKER.episode(episode)
    assert "moon7" not in repr(masked)
    assert masked.request == "用<password>登录"
    assert masked.steps[0].actions[0].arguments == {"text": "<password>{ENTER}"}
    assert (masked.steps[0].actions[0].control, masked.final_screenshot) == (control, before.final_screenshot)
    assert episode == before
    assert MASKER.episode(masked) == masked


def test_typing_follows_the_cursor_and_keeps_keys():
    keys = ["^a", "sesame{TAB}", "Berlin"]
    episode = episode_of(
        Action("click", {}, "Password"), *(Action("keyboard_input", {"keys": k}) for k in keys)
    )
    assert [args["keys"] for args in arguments_of(episode)[1:]] == ["^a", "<password>{TAB}", "Berlin"]


@pytest.mark.parametrize(
    "control", ["Password hint", "Search passwords", "password.txt - Notepad", "Shipping"]
)
def test_other_controls_keep_their_text(control):
    assert arguments_of(episode_of(Action("type", {"text": "first pet"}, control))) == [{"text": "first pet"}]


def test_a_short_password_does_not_eat_other_text():
    episode = episode_of(Action("type", {"text": "1"}, "PIN"), request="Use '1' for sheet 1")
    assert MASKER.episode(episode).request == "Use '<password>' for sheet 1"


def test_nested_arguments():
    given = {"a": [{"newPassword": 4711, "to": 13800138000}], "x@example.com": 1, "y@example.com": 2}
    assert arguments_of(episode_of(Action("call", given | {"show_password": True}))) == [
        {
            "a": [{"newPassword": "<password>", "to": "<phone>"}],
            "<email>": 1,
            "<email> (3)": 2,
            "show_password": True,
        }
    ]


def test_lesson():
    def lesson(secret, address):
        step = FirstStep(function="set_edit_text", control_text="Password", args={"text": secret})
        tips = [Tip(text=f"Try {secret}", step=2)]
        return Lesson(request=f"Sign in as {address}", first_step=step, plan=[f"Use {secret}"], tips=tips)

    given = lesson("sesame", "jo@example.com")
    assert MASKER.lesson(given) == lesson("<password>", "<email>")
    assert given == lesson("sesame", "jo@example.com")


def test_own_patterns():
    masker = Masker({"staff number": r"E\d{5}", "工号": r"工号(?P<value>\d+)", "word": "mail|staff"})
    masked = masker.text("E12345 工号77 jo@example.com")
    assert masked == masker.text(masked) == "<staff-number> 工号<工号> <email>"


@pytest.mark.parametrize("pattern", ["(", "a*", "", r"\b", None, 12])
def test_a_bad_pattern_is_named(pattern):
    with pytest.raises(ValueError, match="'badge'"):
        Masker({"badge": pattern})


def test_code_about_passwords_stays_readable_and_its_values_do_not():
    code = "password = SecretField(\npassword = self.fields.get('password')\nlogin(password='tiger-lily')"
    step = StepRecord([Action("read_file", {"pattern": "password = SecretField"})], "", observation=code)
    masked = MASKER.episode(EpisodeRecord("Disable SecretField on the password form", steps=[step]))
    assert masked.request == "Disable SecretField on the password form"
    assert masked.steps[0].observation == code.replace("tiger-lily", "<password>")
