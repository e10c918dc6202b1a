"""Which controls take a secret, and what a run typed into them. In doubt, a control takes one."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from experiences.readers.records import Action
from experiences.safety.words import CHINESE, CODES, FOREIGN

LONGEST_NAME = 300
_SECRET_NAME = re.compile(
    r"pass ?(?:word(?!s\b|less)|wd|code|phrase)|(?<![a-z])(?:pwd?|psw|pswd|pin(?:code)?|cvv|cvc|secret|token"
    r"|t?otp|2fa|mfa|mdp|parola|parole|clave|sandi|(?:api|access|security|product|licen[sc]e|private|recovery"
    r"|encryption|network) ?key|\d.digit code"
    r"|(?:db|user|admin|root|login|new|old|confirm|txt) ?pass)(?![a-z])"
    rf"|^\W*pass\W*\d?$|{CODES}|{FOREIGN}|{CHINESE}|κωδικός|парол|密钥|秘钥|密鑰|金鑰|令牌"
    # An empty password field often shows dots, and is then named by them.
    r"|^\W{0,3}[•●∙·*⬤○◦∗]{3,}\W{0,3}$"
)
# Only what stands right beside the word makes it a topic. With a number, it is a field's rule for its text.
_ABOUT_A_SECRET = re.compile(
    r"(?:password|passphrase|secret|token|key|pin)[ -](?:hint|policy|length|manager|name|count|type|file|path"
    r"|limit|expiry|id)\b(?!\D{0,20}\d)|(?:search|filter)(?: for| in| your| saved){0,2} \w+"
    r"|\bpin (?:to|this|tab)\b|\w{0,20}\.(?:txt|docx?|xlsx?|csv|pdf|md|py|js|json|ya?ml|html?|kdbx)\b"
    r"|密[码碼](?:提示|长度|策略|管理)(?!\D{0,6}\d)|搜索密码|passwort-?hinweis|パスワードのヒント"
)
_SECRET_TYPE = re.compile(r"password|secure ?text", re.IGNORECASE)
_USER_NAME = re.compile(r"user ?(?:name|id)|^log ?in$|用户名|[账帐]号|benutzername|usuario|логин", re.I)

TEXT_ARGUMENTS = ("text", "value", "content", "keys", "input", "keystrokes", "chars", "string", "message")
_TARGET_ARGUMENTS = ("name", "control", "selector", "label", "element", "field", "placeholder", "locator")
_KEY_CODES = re.compile(r"(^(?:\^a|\{VK_CONTROL\}a)|\{[A-Za-z_]\w+(?: \w+)?\}|<blank-\d+>|[\r\n\t])")
_KEY_PRESS = re.compile(
    r"[\^%+]+\w?|(?:ctrl|control|controlormeta|alt|shift|cmd|command|meta|super|win)[+-].+|enter|return|tab"
    r"|esc|escape|back_?space|delete|home|end|caps_?lock|(?:arrow)?(?:left|right|up|down)|~",
    re.IGNORECASE,
)
_PRESSES = re.compile(r"key|press", re.IGNORECASE)
_MOVES_CURSOR = re.compile(
    r"click|tap|focus|select(?!_?all)|drag|mouse_?(?:down|up)|open|launch|navigate|go_?(?:to|back)|switch"
    r"|close|submit|done|finish|answer|terminate",
    re.IGNORECASE,
)
_ONLY_LOOKS = re.compile(r"wait|sleep|screenshot|snapshot|zoom|noop|scroll|hover|move|cursor", re.IGNORECASE)
_TYPES = re.compile(r"typ|text|key|press|input|write|fill|paste|enter|stdin|value|bash|terminal|^$", re.I)


def names_a_secret(name: str) -> bool:
    """Whether a control or an argument called this holds a secret."""
    if len(name) > LONGEST_NAME:
        return False
    words = re.sub(r"[_\s]+|(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    # Turkish İ leaves a loose dot in lower case, and & marks an access key on Windows.
    words = words.lower().replace("\u0307", "").replace("&", "").strip()
    return bool(_SECRET_NAME.search(words) and _SECRET_NAME.search(_ABOUT_A_SECRET.sub(" # ", words)))


def describes_a_secret_field(arguments: dict[str, object]) -> bool:
    """For one entry of a form that is filled at once, such as {"name": "Password", "value": "…"}."""
    return arguments.get("type") == "password" or any(map(names_a_secret, _targets(arguments)))


def replace_typed_secrets(actions: Iterable[Action], replacement: Callable[[str], str]) -> None:
    """Changes, in place, what was typed into a password control. Keys such as {ENTER} stay."""
    cursor = _Cursor()
    for action in actions:
        cursor.follow(action)
        is_typing = cursor.is_placed or _TYPES.search(action.function)
        for key, value in action.arguments.items():
            if key in (*TEXT_ARGUMENTS, "key", "key_comb") and is_typing:
                presses = key.startswith("key") or bool(_PRESSES.search(action.function))
                action.arguments[key] = cursor.typed(value, presses, replacement)
        if _asks_for_a_secret(action.result):
            cursor.in_secret = True


class _Cursor:
    """Typing that names no control goes where the cursor was left."""

    def __init__(self) -> None:
        self.in_secret = False
        self.in_user_name = False
        # Whether the current action names its control.
        self.is_placed = False
        self._point: object = None

    def follow(self, action: Action) -> None:
        names = [name for name in [action.control, *_targets(action.arguments)] if name]
        point = (action.arguments["x"], action.arguments.get("y")) if "x" in action.arguments else None
        self.is_placed = False
        if _SECRET_TYPE.search(action.control_type) or any(map(names_a_secret, names)):
            self.in_secret, self.in_user_name, self.is_placed = True, False, True
        elif _ONLY_LOOKS.search(action.function):
            return
        elif names:
            self.in_secret, self.is_placed = False, True
            self.in_user_name = any(_USER_NAME.search(name[:LONGEST_NAME]) for name in names)
        elif _MOVES_CURSOR.search(action.function) and (point is None or point != self._point):
            self.in_secret = self.in_user_name = False
        self._point = point or self._point

    def typed(self, value: object, presses: bool, replacement: Callable[[str], str]) -> object:
        if isinstance(value, list):
            # Keys that are held together, such as ["ctrl", "a"].
            if presses and len(value) > 1 and _KEY_PRESS.fullmatch(f"{value[0]}+a"):
                return value
            return [self.typed(item, presses, replacement) for item in value]
        if type(value) not in (str, int):
            return value
        parts = _KEY_CODES.split(str(value))
        is_named_secret = self.is_placed and self.in_secret
        for place, part in enumerate(parts):
            if place % 2 or (presses and _KEY_PRESS.fullmatch(part)):
                self._press(part.strip("{}").lower())
            elif part.strip() and (self.in_secret or is_named_secret):
                parts[place] = replacement(part)
        return value if (text := "".join(parts)) == str(value) else text

    def _press(self, key: str) -> None:
        if key in ("tab", "\t", "vk_tab"):
            self.in_secret, self.in_user_name = self.in_user_name, False
        elif key in ("enter", "return", "\n", "\r", "~", "vk_return"):
            self.in_secret = self.in_user_name = False


def _targets(arguments: dict[str, object]) -> list[str]:
    return [name for key in _TARGET_ARGUMENTS if isinstance(name := arguments.get(key), str)]


def _asks_for_a_secret(output: str) -> bool:
    """A terminal's prompt, such as `[sudo] password for jo:`."""
    line = output[-LONGEST_NAME:].rstrip().rpartition("\n")[2]
    return line.endswith((":", "：")) and names_a_secret(line)
