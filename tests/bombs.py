"""Small inputs that would fill the memory, and the real reader of each.

`PYTHONPATH=client python -m tests.bombs FOLDER` reads them all under a memory cap, on Linux. It prints, for
each, the processor seconds that it took and the refusal.
"""

import json
import struct
import sys
import time
import zipfile
import zlib
from pathlib import Path

from experience_client import ClientError, installation

from experiences import config, exchange
from experiences.readers import read_path
from experiences.readers.images import inspect_image
from experiences.readers.records import Limits, ReadError
from experiences.summarizing.templates import read_yaml
from experiences.ufo import read_store
from experiences.ufo.updating import add_to_yaml
from experiences.ufo_config import read_ufo_config

MB = 1024**2
# On top of what the imports take.
MEMORY_CAP = 300 * MB
LIMITS = Limits()
SESSION = b'{"request": "Save", "steps": [{"action": "click", "result": %s}]}'
UFO_ROW = b'{"Agent": "AppAgent", "Request": "Save", "Step": 1, "Function": "click_input", "Args": %s}\n'
MESSAGES = b'[{"role": "user", "content": "Save"}, {"role": "assistant", "tool_calls": %s}]'


def zipped(path, members, stated_size=None, method=zipfile.ZIP_DEFLATED):
    """A member's content is bytes, or a list of them. The directory may lie about the sizes."""
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, content in members:
            with archive.open(name, "w") as file:
                file.writelines(content if isinstance(content, list) else [content])
            if stated_size:
                archive.getinfo(name).file_size = stated_size
    return path


def written(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


def many_entries(path, count):
    """Its end record claims one entry."""
    data = zipped(path, [("a", b"")]).read_bytes()
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    directory = data[start:end] * count
    last = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, len(directory), start, 0)
    return written(path, data[:start] + directory + last)


def zips_in_zips(path, depth):
    zipped(path, [("note.txt", b"x")])
    for _ in range(depth):
        inner = path.read_bytes()
        zipped(path, [(f"{number}.zip", inner) for number in range(4)])
    return path


def png(side):
    def chunk(kind, body):
        return struct.pack(">L", len(body)) + kind + body + struct.pack(">L", zlib.crc32(kind + body))

    header = struct.pack(">2L5B", side, side, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(MB)))


def empty_objects():
    return b"[" + b"{}," * 6_000_000 + b"{}]"


def doubling(form, levels=40):
    lines = [f"a{n + 1}: &a{n + 1} " + form.replace("*", f"*a{n}") for n in range(levels)]
    return "\n".join(["a0: &a0 {k: v}", *lines, f"example0: {{request: Save, Tips: *a{levels}}}", ""])


def sessions(path):
    return [item.reason for item in read_path(path, LIMITS, name=path.name)]


def store(path):
    return [item.reason for item in read_store(path, LIMITS, name=path.name)]


def one(member, content, **options):
    return lambda folder: zipped(folder / "in.zip", [(member, content())], **options)


YAML = {
    "aliases": (doubling("[*, *]"), "aliases repeat too much"),
    "merge keys": (doubling("{<<: [*, *]}"), "aliases repeat too much"),
    "nesting": ("example0: " + "[" * 900, "limit is 100 levels"),
    "nesting by aliases": (doubling("[*]", 150), "limit is 100 levels"),
}
YAML_READERS = {
    "config.yaml": config.from_file,
    "UFO's settings": lambda path: read_ufo_config(path.parent),
    "a prompt": read_yaml,
    "a store to import": store,
    "a store to add to": lambda path: add_to_yaml([{"request": "Save"}], path),
    "UFO's settings, by the client": installation._read_yaml,
}
# A name: what writes it in a folder, what reads it, and words of the refusal.
BOMBS = {
    "upload size": (lambda f: sparse(f / "in.zip", 1025 * MB), sessions, "an upload is 1,073,741,824"),
    "unpacked size": (one("response.log", lambda: b"x", stated_size=2049 * MB), sessions, "2,147,483,648"),
    "unpacked size of a store": (one("experience.yaml", lambda: b"x", stated_size=2049 * MB), store, "2,147"),
    "one huge log": (one("response.log", lambda: b"x", stated_size=1000 * MB), sessions, "268,435,456"),
    "one huge session": (one("a.json", lambda: [SESSION, *[b" " * MB] * 257]), sessions, "268,435,456"),
    "a size that lies": (one("response.log", lambda: [bytes(MB)] * 400, stated_size=99), sessions, "damaged"),
    "bzip2": (one("response.log", lambda: bytes(MB), method=zipfile.ZIP_BZIP2), sessions, "BZip2"),
    "files": (lambda f: zipped(f / "in.zip", [(str(n), b"") for n in range(20_001)]), sessions, "is 20,000"),
    "a count that lies": (lambda f: many_entries(f / "in.zip", 800_000), sessions, "20,000 files"),
    "zips in zips": (lambda f: zips_in_zips(f / "in.zip", 12), sessions, "3 zips deep"),
    "folders in folders": (one("a/" * 30_000 + "response.log", lambda: b"x"), sessions, "100 levels"),
    "steps": (one("a.json", lambda: SESSION % (b"0" + b'},{"action":"a"' * 2000)), sessions, "is 2,000"),
    "steps of UFO": (one("response.log", lambda: UFO_ROW % b"{}" * 2001), sessions, "is 2,000"),
    "rows of UFO": (one("response.log", lambda: UFO_ROW % b"{}" * 400_000), sessions, "2,000 steps"),
    "pixels": (lambda f: png(9_000), lambda data: inspect_image(data, LIMITS), "50,000,000 pixels"),
    "far more pixels": (lambda f: png(10**6), lambda data: inspect_image(data, LIMITS), "50,000,000 pixels"),
    "JSON nesting": (one("a.json", lambda: SESSION % (b"[" * 101 + b"]" * 101)), sessions, "100 levels"),
    "endless nesting": (one("response.log", lambda: UFO_ROW % (b"[" * MB)), sessions, "100 levels"),
    "values in a session": (one("a.json", lambda: SESSION % empty_objects()), sessions, "10,000,000"),
    "values in a UFO log": (one("response.log", lambda: UFO_ROW % empty_objects()), sessions, "10,000,000"),
    "values in messages": (one("a.json", lambda: MESSAGES % empty_objects()), sessions, "10,000,000"),
    "lines in messages": (
        one("a.jsonl", lambda: MESSAGES % b"[]" + b"\nab" * 12 * MB),
        sessions,
        "10,000,000",
    ),
    "values in a store": (one("experience.yaml", lambda: b"a: " + empty_objects()), store, "10,000,000"),
    "values in one record": (one("experience.yaml", lambda: b"a: [" + b"1," * 4 * MB), store, "500,000"),
    "values in a pickle": (
        one("index.pkl", lambda: b"\x80\x04" + b"}" * 20 * MB),
        lambda path: [item.reason for item in read_store(path, Limits(values=100_000))],
        "100,000",
    ),
    "values in an export": (
        lambda f: written(f / "a.jsonl", b'{"request": "Save", "plan": %s}' % empty_objects()),
        lambda path: [item.reason for item in exchange.read_jsonl(path, LIMITS)],
        "10,000,000",
    ),
} | {
    f"YAML {kind} in {place}": (lambda folder, text=text: written(folder / "config.yaml", text), read, words)
    for kind, (text, words) in YAML.items()
    for place, read in YAML_READERS.items()
}


def read_all(folder):
    import resource

    uncapped = resource.getrlimit(resource.RLIMIT_AS)
    for name, (write, read, _) in BOMBS.items():
        bomb = write(folder)
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_CAP, uncapped[1]))
        started = time.process_time()
        try:
            said = " ".join(dict.fromkeys(read(bomb)))
        except (ReadError, config.ConfigError, ClientError, ValueError) as error:
            said = str(error)
        except Exception as error:
            said = f"It failed with {type(error).__name__}."
        resource.setrlimit(resource.RLIMIT_AS, uncapped)
        print(json.dumps([name, round(time.process_time() - started, 2), said]), flush=True)


if __name__ == "__main__":
    read_all(Path(sys.argv[1]))
