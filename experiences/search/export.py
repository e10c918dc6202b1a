"""Export a sentence-transformers model to ONNX: `python -m experiences.search.export NAME FOLDER PARENT_PID`.

The export is kept only if it gives the vectors that torch gives.
"""

import json
import os
import shutil
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from experiences.lib.atomic import write_atomically
from experiences.search import runtimes
from experiences.search.runtimes import GRAPH, QUICK_GRAPH, RESULT, TOKENIZER, NoModel, OnnxModel, TorchModel

# Case, spacing, other scripts, padding and a text long enough to be cut.
PROBES = [
    "Print two copies",
    '  Rename "Q3 Übersicht.XLSX",\r\n\tthen CLOSE it 🙂 ',
    "把文档打印两份，然后关闭ＷＯＲＤ",
    "ファイルを保存してください",
    "",
    "Scroll down to the next page of results. " * 120,
]
TOLERANCE = 1e-4


def export(name: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if (folder / RESULT).exists():
            return
        original = TorchModel(name)
        _empty(folder)
        problem = ""
        try:
            _write(original.model, folder)
            _compare(original, OnnxModel(folder))
        except (OSError, MemoryError, ImportError):
            shutil.rmtree(folder, ignore_errors=True)
            raise  # Not the model's fault, so the next start tries again.
        except Exception as error:
            problem = f"it cannot be exported to ONNX ({runtimes.first_line(error)})"
            _empty(folder)
        else:
            with suppress(Exception):  # If this fails, requests use the full-precision graph.
                _write_quick(folder)
        write_atomically(folder / RESULT, json.dumps({"model": name, "problem": problem}).encode())


def _empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)


def _write(model: Any, folder: Path) -> None:
    import onnx
    import torch
    from tokenizers import Tokenizer

    class Graph(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, input_ids: Any, attention_mask: Any) -> Any:
            return self.model({"input_ids": input_ids, "attention_mask": attention_mask})[
                "sentence_embedding"
            ]

    inputs, sample, path = ["input_ids", "attention_mask"], model.preprocess(PROBES[:2]), str(folder / GRAPH)
    torch.onnx.export(
        Graph().eval(),
        tuple(sample[name] for name in inputs),
        path,
        dynamo=False,
        opset_version=17,
        input_names=inputs,
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in inputs},
    )
    # Weights in a file of their own are mapped, not read: the rows of unused words take no memory.
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights")
    shutil.copymode(path, folder / "weights")  # onnx makes it private.

    tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
    tokenizer.enable_truncation(model.max_seq_length)
    tokenizer.enable_padding(pad_id=model.tokenizer.pad_token_id, pad_token=model.tokenizer.pad_token)
    (folder / TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")


def _write_quick(folder: Path) -> None:
    """A second graph with 8-bit matrices. It shares the table of words with the first."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic  # type: ignore[import-untyped]

    model, path = onnx.load(str(folder / GRAPH), load_external_data=False), folder / QUICK_GRAPH
    # The table of words is most of the model. Declaring it as an input stops it being read or copied.
    looked_up = {node.input[0] for node in model.graph.node if node.op_type == "Gather"}
    tables = [weights for weights in model.graph.initializer if weights.name in looked_up]
    inputs = len(model.graph.input)
    for table in tables:
        model.graph.input.append(onnx.helper.make_tensor_value_info(table.name, table.data_type, table.dims))
        model.graph.initializer.remove(table)
    onnx.load_external_data_for_model(model, str(folder))
    # With all 8 bits in use, the sums overflow on processors that lack VNNI.
    quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)

    quick = onnx.load(str(path))
    del quick.graph.input[inputs:]
    quick.graph.initializer.extend(tables)
    path.write_bytes(quick.SerializeToString())


def _compare(original: TorchModel, exported: OnnxModel) -> None:
    for texts in (PROBES, PROBES[:1]):
        difference = np.abs(original.embed(texts) - exported.embed(texts)).max()
        if not difference <= TOLERANCE:
            raise ValueError(f"its vectors differ from torch's by {difference:.2g}")


def _exit_when_parent_exits(parent: int) -> None:
    """A download must not outlive the server, however that ends."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    if os.name == "posix":
        threading.Thread(target=_exit_when_parent_exits, args=(int(sys.argv[3]),), daemon=True).start()
    try:
        export(sys.argv[1], Path(sys.argv[2]))
    except (NoModel, KeyboardInterrupt) as error:
        print(str(error) or "It was stopped.")
        sys.exit(runtimes.NO_MODEL)
