"""Run a converted model's graphs on ONNX Runtime."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from interp_scorer.errors import InputError, ModelError
from interp_scorer.inference.alignment_heads import select_alignment_heads
from interp_scorer.inference.cache import ensure_converted
from interp_scorer.inference.cuda import create_cuda_session, parse_gpu_index
from interp_scorer.inference.layout import (
    FLOAT32,
    INT8,
    LAYERS_PER_GRAPH,
    LINEAR_LAYERS_PER_GRAPH,
    OVERFLOW_PROBE_GRAPH,
    PRECISIONS,
    SETTINGS_FILE,
    TOKENIZER_FILE,
    LowRankUpdate,
    get_graph_path,
)

CPU_PROVIDER = "CPUExecutionProvider"
WEIGHTS_DIRECTORY_OPTION = "session.model_external_initializers_file_folder_path"

Array = NDArray[Any]


def get_cpu_precision() -> str:
    """Return the precision that `INTERP_SCORE_PRECISION` selects, by default int8."""
    precision = os.environ.get("INTERP_SCORE_PRECISION") or INT8
    if precision not in PRECISIONS:
        raise InputError(t"INTERP_SCORE_PRECISION is {precision}, not {INT8} or {FLOAT32}")
    return precision


@cache
def _detect_int8_overflow(probe_path: Path) -> bool:
    """Return whether the fastest int8 kernel saturates, as it does on x86 CPUs without VNNI."""
    session = onnxruntime.InferenceSession(probe_path, providers=[CPU_PROVIDER])
    [product] = session.run(None, {"rows": np.full((8, 64), 255, np.uint8)})
    return bool((product != 64 * 255 * 127).any())


class GraphSession:
    """One loaded graph. Any number of threads may run it concurrently."""

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self._session = session
        self.output_names: list[str] = [output.name for output in session.get_outputs()]

    def run(self, inputs: Mapping[str, Any], output_names: Sequence[str] = ()) -> dict[str, Array]:
        """Return the outputs in `output_names`, by default all of them, keyed by name."""
        names = list(output_names or self.output_names)
        return dict(zip(names, self._session.run(names, inputs), strict=True))


class OnnxModel:
    """The settings, tokenizer and graphs of a model, which is verified and converted as needed.

    `name` is a hub ID or a directory, `kind` is "speech" or "text", and `thread_count` is the
    number of threads that one run of a graph uses.
    """

    def __init__(self, name: str, kind: str, device: str = "cpu", thread_count: int = 1) -> None:
        self._directory = ensure_converted(name)
        self._thread_count = thread_count
        self._gpu_index = None if device == "cpu" else parse_gpu_index(device)
        self.settings: dict[str, Any] = json.loads((self._directory / SETTINGS_FILE).read_bytes())
        if self.settings["kind"] != kind:
            is_speech = kind == "speech"
            raise ModelError(
                t"{name} is not a speech model" if is_speech else t"{name} is not a text model"
            )
        if kind == "speech":  # A cached conversion may list heads that its decoder lacks.
            self.settings["aligning_heads"] = select_alignment_heads(
                self.settings["aligning_heads"], self.settings["layers"], self.settings["heads"]
            )

    def load_tokenizer(self) -> Tokenizer:
        """Return a new tokenizer that neither pads nor truncates."""
        tokenizer = Tokenizer.from_buffer((self._directory / TOKENIZER_FILE).read_bytes())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def load_graph(
        self, name: str, adapter: Mapping[int, LowRankUpdate] | None = None
    ) -> GraphSession:
        """Load the graph in the device's precision, which is always float32 on a GPU.

        Raises `CudaError` if the GPU cannot load it: the session is never on another device.
        """
        precision = get_cpu_precision() if self._gpu_index is None else FLOAT32
        path = get_graph_path(self._directory, name, precision)
        try:
            options, graph = self._build_session_options(), cast(Path | bytes, path)
            if adapter:
                from interp_scorer.inference.adapter import build_adapted_graph  # imports onnx

                graph = build_adapted_graph(path, adapter)
                options.add_session_config_entry(WEIGHTS_DIRECTORY_OPTION, str(self._directory))
            if self._gpu_index is None:
                return GraphSession(onnxruntime.InferenceSession(graph, options, [CPU_PROVIDER]))
        except Exception as error:  # ONNX Runtime's exceptions have no common base class.
            raise ModelError(
                t"Could not load {path}. Try `download_models()`. Cause: {error}"
            ) from error
        return GraphSession(create_cuda_session(graph, self._gpu_index, options))

    def copy_to_device(self, array: Array) -> onnxruntime.OrtValue:
        """Return `array` in the device's memory, for an input that many runs read."""
        if self._gpu_index is None:
            return onnxruntime.OrtValue.ortvalue_from_numpy(array, "cpu", 0)
        return onnxruntime.OrtValue.ortvalue_from_numpy(array, "cuda", self._gpu_index)

    def _build_session_options(self) -> onnxruntime.SessionOptions:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._thread_count
        options.log_severity_level = 3  # errors only
        options.enable_mem_pattern = False  # It would plan allocations for every input length.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if _detect_int8_overflow(get_graph_path(self._directory, OVERFLOW_PROBE_GRAPH, INT8)):
            options.add_session_config_entry("session.x64quantprecision", "1")
        return options


class TextModel:
    """A frozen BERT, RoBERTa or DeBERTa. `layer_count` limits it to its first layers.

    `adapter` has low-rank updates, by the index of their linear layer.
    """

    def __init__(
        self,
        name: str,
        device: str = "cpu",
        layer_count: int | None = None,
        adapter: Mapping[int, LowRankUpdate] | None = None,
    ) -> None:
        model = OnnxModel(name, "text", device)
        self.settings = model.settings
        self.tokenizer = model.load_tokenizer()
        total_layer_count: int = self.settings["layers"]
        self.layer_count = min(layer_count or total_layer_count, total_layer_count)
        graph_adapters: dict[int, dict[int, LowRankUpdate]] = defaultdict(dict)
        for layer_index, update in (adapter or {}).items():
            graph_index, index = divmod(layer_index, LINEAR_LAYERS_PER_GRAPH)
            graph_adapters[graph_index][index] = update
        self._graphs = [
            model.load_graph(f"layers{first_layer}", graph_adapters[graph_index])
            for graph_index, first_layer in enumerate(range(0, self.layer_count, LAYERS_PER_GRAPH))
        ]

    def run(
        self, token_ids: Sequence[Sequence[int]], layer_count: int | None = None
    ) -> dict[str, Array]:
        """Return the hidden states of a batch of sequences, which must have equal lengths.

        The keys are `layer1`, `layer2` and so on, up to `layer_count` at least. A classifier that
        runs to its last layer also returns `logits`.
        """
        outputs: dict[str, Array] = {}
        for first_layer in range(0, layer_count or self.layer_count, LAYERS_PER_GRAPH):
            if first_layer == 0:
                graph_input = np.array(token_ids, np.int64)
            else:
                graph_input = outputs[f"layer{first_layer}"]
            outputs |= self._graphs[first_layer // LAYERS_PER_GRAPH].run({"input": graph_input})
        return outputs
