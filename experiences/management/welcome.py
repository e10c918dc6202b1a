"""What `serve` prints once it is up."""

import json
import shlex
import sys

from django.conf import settings

from experiences.management.processes import Address
from experiences.models import User
from experiences.services import accounts, configuration, demo

SESSION = {
    "request": "Turn on dark mode",
    "app": "notepad",
    "outcome": "success",
    "steps": [{"action": "click", "control": "Settings"}, {"action": "click", "control": "Dark"}],
}
NO_TLS = (
    "Warning: there is no TLS, so passwords, keys and screenshots cross the network unencrypted.\n"
    "Use this only on a network that you trust, or put it behind a TLS proxy (docs/deploy.md)."
)


def welcome(address: Address) -> str:
    url = configuration.server_address()
    parts = [f"Experience Base is at {url}/ (Ctrl+C stops it)."]
    if address.is_everywhere and not configuration.current().EXPERIENCE_URL:
        parts[0] += "".join(f"\nAlso at http://{number}:{address.port}/" for number in address.numbers())
    if not address.is_loopback and not url.startswith("https:"):
        parts.append(NO_TLS)
    if settings.DEMO:
        user = demo.load()
        password = demo.password(user) or "that you chose"  # Setting one would end a link made before it.
        link, key = accounts.make_link(user), demo.terminal_key()
        parts += [
            f"Play an agent from another terminal. Its key is {key}",
            "Upload a session, which then shows under Review:",
            f"    {curl(url, key, 'sessions', SESSION)}",
            "Ask for experiences:",
            f"    {curl(url, key, 'retrieve', {'request': demo.ANSWERED_QUESTION})}",
            f"To log in again later, use the name {user} and the password {password}",
            "Start here. This one-time link logs you in and opens the tour:",
            f"    {url}{link}",
        ]
    elif not User.objects.exists():
        parts += ["Create the first admin with this one-time link:", f"    {url}{accounts.make_link(None)}"]
    return "\n" + "\n\n".join(parts) + "\n\n"


def curl(url: str, key: str, route: str, body: object, platform: str = sys.platform) -> str:
    if platform == "win32":
        # No quoting of JSON works in both cmd and PowerShell, where plain `curl` is another program.
        path = settings.HOME / f"{route}.json"
        path.write_text(json.dumps(body), encoding="utf-8")
        program, data = "curl.exe", f'"@{path}"'
    else:
        program, data = "curl", shlex.quote(json.dumps(body))
    headers = f'-H "Authorization: Bearer {key}" -H "Content-Type: application/json"'
    return f"{program} {url}/api/v1/{route} {headers} -d {data}"
