import json
import subprocess
import sys
import threading

import numpy as np
import pytest

from experiences.search import Embedder, EmbeddingError, export, runtimes
from experiences.search import embedder as embedder_module


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A folder that holds an untrained model."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("模型")
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "print", "two", "copies", "文"]
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def exported_to(tmp_path, monkeypatch):
    monkeypatch.setattr(runtimes, "export_folder", lambda name: tmp_path / "导出")
    return tmp_path / "导出"


def test_the_export_gives_torchs_vectors_and_a_damaged_one_is_not_used(tiny, exported_to):
    texts = ["Print two", "文 copies " * 400] * 10
    expected = runtimes.TorchModel(tiny).embed(texts)
    model = runtimes.load(tiny)
    assert isinstance(model, runtimes.OnnxModel)
    np.testing.assert_allclose(model.embed(texts), expected, atol=1e-5)

    (exported_to / runtimes.GRAPH).write_bytes(b"cut")
    assert isinstance(runtimes.load(tiny), runtimes.TorchModel)
    assert not (exported_to / runtimes.RESULT).exists()


@pytest.mark.filterwarnings("ignore")
def test_an_export_that_gives_other_vectors_is_thrown_away(tiny, exported_to, monkeypatch):
    embed = runtimes.OnnxModel.embed
    monkeypatch.setattr(runtimes.OnnxModel, "embed", lambda self, texts: embed(self, texts) + 0.01)
    export.export(tiny, exported_to)
    assert "differ" in json.loads((exported_to / runtimes.RESULT).read_bytes())["problem"]
    assert isinstance(runtimes.load(tiny), runtimes.TorchModel)


@pytest.mark.parametrize(("close_enough", "is_exact"), [(runtimes.CLOSE_ENOUGH, False), (1.1, True)])
def test_requests_use_8_bits_only_where_that_is_close_enough(embedder, monkeypatch, close_enough, is_exact):
    monkeypatch.setattr(runtimes, "CLOSE_ENOUGH", close_enough)
    model = Embedder(embedder.name)
    cosine = model.embed_quickly("Print two copies") @ model.embed(["Print two copies"])[0]
    assert cosine > 0.97
    assert (cosine > 0.99999) == is_exact


def test_an_exported_model_needs_no_torch_and_sends_no_telemetry(embedder):
    script = (
        "import os, sys; os.environ.pop('ORT_DISABLE_TELEMETRY');"
        "from experiences.search import Embedder; Embedder(sys.argv[1]).embed(['Ready']);"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, embedder.name]).split() == [b"False", b"1"]


def test_a_folder_without_a_model_is_named(tmp_path, exported_to):
    model = Embedder(str(tmp_path))
    with pytest.raises(EmbeddingError, match="could not be loaded"):
        model.embed(["Ready"])
    assert str(tmp_path) in model.problem
    assert not model.is_ready()


def test_a_mistyped_folder_is_called_missing(tmp_path):
    with pytest.raises(EmbeddingError, match="mistyped could not be loaded: there is no such folder"):
        Embedder(str(tmp_path / "mistyped")).embed(["Ready"])


def test_a_download_is_not_waited_for_and_a_failed_one_is_tried_again(monkeypatch):
    arrived, attempts = threading.Event(), []

    def load(name):
        arrived.wait(30)
        attempts.append(name)
        if len(attempts) == 1:
            raise runtimes.NoModel("No route.")
        return object()

    monkeypatch.setattr(runtimes, "needs_download", lambda name: True)
    monkeypatch.setattr(runtimes, "load", load)
    monkeypatch.setattr(embedder_module, "SECONDS_BEFORE_RETRY", 0)
    model = Embedder("some/model")
    assert not model.is_ready()
    assert "being downloaded" in model.problem
    arrived.set()
    model._loader.join()
    assert "No route." in model.problem
    assert model.is_ready(wait_for_download=True)
    assert model.problem == ""


def test_a_model_on_this_machine_is_waited_for(embedder):
    assert Embedder(embedder.name).is_ready()
