"""An OpenAI-compatible server on loopback that gives scripted replies.

with FakeModel(Scripted(status=429, headers={"Retry-After": "7"}), GOOD_REPLY) as model:
    client = ModelClient([model.endpoint()])

A reply is a `Scripted`, or just its content (a text, or a dict to send as JSON), or a function from the
request to one of those. They are given in order and the last one repeats; the default is GOOD_REPLY.
"""

import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from experiences.summarizing import Endpoint

GOOD_REPLY = {
    "Observation": "A worksheet with a column of figures is open.",
    "Thought": "Go to the cell that should hold the total.",
    "ControlLabel": "13",
    "ControlText": "Name Box",
    "Function": "set_edit_text",
    "Args": {"text": "B7\n"},
    "Status": "CONTINUE",
    "Plan": ["Type a SUM formula into 'Formula Bar' and press Enter", "Check the total"],
    "Comment": "The total ends up under the column.",
    "Tips": ["If 'AutoSum' is disabled, type the formula instead."],
    "Wordings": ["Sum a column"],
}


@dataclass
class Scripted:
    # With an error status, this is the error's message.
    content: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Input and output tokens; None leaves them out.
    usage: tuple | None = (1000, 200)
    finish_reason: str = "stop"
    # Sent as it is, in place of a well-formed answer.
    body: bytes | None = None
    # No answer until the server closes.
    hang: bool = False
    # An answer that never ends, but is never silent either.
    trickle: bool = False
    # Fields that are added to a well-formed answer or replace its own.
    fields: dict = field(default_factory=dict)

    def encode(self):
        if self.body is not None:
            return self.body
        text = self.content if isinstance(self.content, str) else json.dumps(self.content, ensure_ascii=False)
        if self.status != 200:
            return json.dumps({"error": {"message": text}}).encode()
        message = {"role": "assistant", "content": text}
        answer = {"choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}]}
        if self.usage:
            answer["usage"] = {"prompt_tokens": self.usage[0], "completion_tokens": self.usage[1]}
        return json.dumps(answer | self.fields).encode()


@dataclass
class Request:
    path: str
    # With names in lower case.
    headers: dict
    body: dict

    @property
    def parts(self):
        contents = [message["content"] for message in self.body["messages"]]
        return [part for c in contents for part in ([{"text": c}] if isinstance(c, str) else c)]

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if "text" in part)

    @property
    def images(self):
        return [part["image_url"]["url"] for part in self.parts if "image_url" in part]


def error_body(status, **error):
    return Scripted(status=status, body=json.dumps({"error": error}).encode())


def thinker(thinking_tokens):
    """A model whose hidden thinking counts towards the output limit."""

    def reply(request):
        limit = request.body.get("max_tokens") or request.body["max_completion_tokens"]
        needed = 200 + thinking_tokens * request.body.get("enable_thinking", True)
        if needed > limit:
            return Scripted("", usage=(1500, limit), finish_reason="length")
        return Scripted(GOOD_REPLY, usage=(len(request.text) // 3, needed))

    return reply


def ollama(context, *, keeps=None, counts=True):
    """Of a prompt that exceeds its context it reads the last `keeps` tokens, and reports no error."""

    def reply(request):
        tokens = len(request.text) // 3
        read = tokens if tokens <= context else keeps or context
        check = re.search(r'"Check" with the value "(\w+)"', request.text[-(read * 3 + 2) :])
        return Scripted(
            GOOD_REPLY | ({"Check": check[1]} if check else {}),
            usage=(read, 200) if counts else None,
            fields={"system_fingerprint": "fp_ollama"},
        )

    return reply


class FakeModel:
    def __init__(self, *replies):
        self.replies = list(replies) or [GOOD_REPLY]
        self.requests = []
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def endpoint(self, model="fake-model", **fields):
        return Endpoint(model=model, **{"base_url": self.base_url, **fields})

    def __enter__(self):
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"])
                if len(sent := self.rfile.read(length)) < length:
                    return  # The caller was killed.
                body = json.loads(sent)
                headers = {name.lower(): value for name, value in self.headers.items()}
                reply = fake._reply_to(Request(self.path, headers, body))
                if reply.hang:
                    fake._closing.wait()
                    return
                if reply.trickle:
                    self.send_response(200)
                    self.end_headers()
                    with suppress(OSError):
                        while not fake._closing.wait(0.02):
                            self.wfile.write(b" ")
                    return
                data = reply.encode()
                self.send_response(reply.status)
                standard = {"Content-Type": "application/json", "Content-Length": str(len(data))}
                for name, value in (standard | reply.headers).items():
                    self.send_header(name, value)
                with suppress(ConnectionError):
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.base_url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if callable(reply):
            reply = reply(request)
        return reply if isinstance(reply, Scripted) else Scripted(reply)
