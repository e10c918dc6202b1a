"""A person and an agent who reach a server over HTTP."""

import re
from html.parser import HTMLParser
from pathlib import Path

import httpx2

import experiences
from tests.site.helpers import PASSWORD, zipped

DEMO_SESSIONS = Path(experiences.__file__).parent / "demo_sessions"
SAMPLE = DEMO_SESSIONS / "freeze-header-row"
SAMPLE_IMAGES = {path.read_bytes() for path in SAMPLE.glob("*.png")}


class Visitor(httpx2.Client):
    def __init__(self, url, key="", **options):
        headers = {"Authorization": f"Bearer {key}"} if key else {"Origin": url}
        super().__init__(base_url=url, headers=headers, trust_env=False, timeout=120, **options)

    def log_in(self, name, password=PASSWORD):
        return self.submit("/login/", username=name, password=password)

    def submit(self, path, **typed):
        return self.post(path, data=_Fields(self.get(path).text).values | typed)

    def upload(self, folder):
        sent = self.post("/api/v1/sessions", files={"file": ("logs.zip", zipped(folder))}, data={"save": "1"})
        return sent.raise_for_status().json()

    def retrieve(self, request):
        answer = self.post("/api/v1/retrieve", json={"request": request}).raise_for_status().json()
        return [found["id"] for found in answer["experiences"]]

    def screenshot(self, session):
        address = re.search(r"/screenshots/\w+/", self.get(f"/sessions/{session}/").text)[0]
        assert self.get(f"{address}thumbnail/").headers["Content-Type"] == "image/jpeg"
        return self.get(address).content


class _Fields(HTMLParser):
    """What a browser would send from the page's forms, untouched."""

    def __init__(self, page):
        super().__init__()
        self.values, self._open, self._select = {}, None, None
        self.feed(re.sub(r"<template.*?</template>", "", page, flags=re.S))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "select":
            self._select = given.get("name")
        elif tag == "option" and "selected" in given:
            self.values[self._select] = [given["value"]]
        elif tag in ("input", "textarea") and "name" in given:
            values = self.values.setdefault(given["name"], [])
            values.append(given.get("value") or "")
            self._open = values if tag == "textarea" else None

    def handle_data(self, data):
        if self._open:
            self._open[-1] += data

    def handle_endtag(self, tag):
        self._open = None
