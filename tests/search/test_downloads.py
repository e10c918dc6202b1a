"""A download that stopped at any file, against a stand-in for the hub on loopback."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from huggingface_hub import constants

from experiences.search import runtimes

NAME, COMMIT, TEXTS = "made-up/tiny", "a" * 40, ["print two copies"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder of an untrained model that pools by its first token, as the default one does."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizer

    plain, folder = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("model")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "print", "two", "copies"]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(plain)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(plain)
    modules = [Transformer(str(plain)), Pooling(16, "cls")]
    SentenceTransformer(modules=modules, device="cpu").save(str(folder), create_model_card=False)
    return folder


@pytest.fixture
def cache(model, tmp_path, monkeypatch):
    """A whole download of the model, and the paths that the hub is asked for after it."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            file = model / self.path.partition("/resolve/")[2].partition("/")[2]
            is_found = file.is_file() or self.path.startswith("/api/")
            about = [] if "/tree/" in self.path else {"id": NAME, "sha": COMMIT}
            body = file.read_bytes() if file.is_file() else json.dumps(about).encode()
            self.send_response(200 if is_found else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            if not is_found:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *args):
            pass

    root = tmp_path / "models--made-up--tiny"
    shutil.copytree(model, root / "snapshots" / COMMIT)
    (root / "refs").mkdir()
    (root / "refs/main").write_text(COMMIT)
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # It keeps the address that it first saw.
        yield root / "snapshots" / COMMIT, asked
        server.shutdown()


@pytest.mark.parametrize("lacking", ["1_Pooling/config.json", "modules.json", "model.safetensors"])
def test_a_download_that_was_stopped_is_finished(model, cache, lacking):
    (cache[0] / lacking).unlink()
    assert runtimes.needs_download(NAME)
    vectors = runtimes.TorchModel(NAME).embed(TEXTS)
    np.testing.assert_allclose(vectors, runtimes.TorchModel(str(model)).embed(TEXTS), atol=1e-6)
    assert not runtimes.needs_download(NAME)


def test_a_whole_download_asks_the_hub_nothing(cache):
    runtimes.TorchModel(NAME)
    assert cache[1] == []


@pytest.mark.parametrize("lacking", ["1_Pooling/config.json", "modules.json"])
def test_without_the_hub_no_other_pooling_is_used(cache, monkeypatch, lacking):
    (cache[0] / lacking).unlink()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(runtimes.NoModel):
        runtimes.TorchModel(NAME)


def test_a_folder_that_was_copied_in_part_is_refused(cache):
    (cache[0] / "modules.json").unlink()
    with pytest.raises(runtimes.NoModel, match=r"lacks modules\.json"):
        runtimes.TorchModel(str(cache[0]))
