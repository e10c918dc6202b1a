"""The scripted teacher. It knows each task's requests, which neither the product nor the follower does."""

import re
from collections.abc import Callable

from benchmarks.plans.steps import Step

# How many runs of each task are taught. The inbox has four kinds of request.
RUNS = {
    "enter-text": 3,
    "login-user": 3,
    "click-button": 3,
    "choose-list": 3,
    "click-checkboxes": 3,
    "click-tab": 3,
    "click-button-sequence": 3,
    "email-inbox": 12,
}


def _clicks(*controls: str) -> list[Step]:
    return [Step("click", control) for control in controls]


_SCRIPTS: dict[str, Callable[..., list[Step]]] = {
    r'Enter "(.*)" into the text field and press Submit\.': lambda text: [
        Step("type", "tt", text),
        *_clicks("Submit"),
    ],
    r'Enter the username "(.*)" and the password "(.*)" into .*': lambda user, password: [
        Step("type", "Username", user),
        Step("type", "Password", password),
        *_clicks("Login"),
    ],
    r'Click on the "(.*)" button\.': _clicks,
    r"Select (.*) from the list and click Submit\.": lambda option: [
        Step("select", "options", option),
        *_clicks("Submit"),
    ],
    r"Select nothing and click Submit\.": lambda: _clicks("Submit"),
    r"Select (.*) and click Submit\.": lambda boxes: _clicks(*boxes.split(", "), "Submit"),
    r"Click on (Tab #\d)\.": _clicks,
    r"Click button (\w+), then click button (\w+)\.": _clicks,
    r'Find the email by (.*) and reply to them with the text "(.*)"\.': lambda sender, text: [
        *_clicks(sender, "Reply"),
        Step("type", "reply-text", text),
        *_clicks("send-reply"),
    ],
    r"Find the email by (.*) and forward that email to (.*)\.": lambda sender, recipient: [
        *_clicks(sender, "Forward"),
        Step("type", "to", recipient),
        *_clicks("send-forward"),
    ],
    r"Find the email by (.*) and click the (trash|star) icon .*": _clicks,
}


def steps_for(request: str) -> list[Step]:
    for pattern, script in _SCRIPTS.items():
        if found := re.fullmatch(pattern, request):
            return script(*found.groups())
    raise ValueError(f"The teacher has no script for {request!r}.")
