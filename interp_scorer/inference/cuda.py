"""Create ONNX Runtime sessions on a CUDA GPU, which never fall back to the CPU unreported."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from interp_scorer.errors import ModelError
from interp_scorer.messages import Message

CUDA_PROVIDER = "CUDAExecutionProvider"
INSTALL_REMEDY = Message(
    t'To use the GPU, update its driver and run "python install.py --gpu" in the clone, '
    t"which installs onnxruntime-gpu[cuda,cudnn]"
)
WARNING_SEVERITY, FATAL_SEVERITY = 2, 4  # ONNX Runtime logs from WARNING_SEVERITY by default.
PROBE_SHAPE = (1, 4, 4)
PROBE_GRAPH = """
<ir_version: 10, opset_import: ["" : 20]>
probe (float[1, 4, 4] inputs) => (float[1, 1, 1] outputs) {
    product = MatMul(inputs, inputs)
    outputs = Conv(product, inputs)
}
"""

type SessionFactory = Callable[..., onnxruntime.InferenceSession]


class CudaError(ModelError):
    """ONNX Runtime cannot use the GPU. The CPU may still work."""


def parse_gpu_index(device: str) -> int:
    """Return N for "cuda:N", and 0 for "cuda"."""
    return int(device.partition(":")[2] or 0)


def create_cuda_session(
    graph: Path | bytes,
    gpu_index: int,
    options: onnxruntime.SessionOptions | None = None,
    create_session: SessionFactory = onnxruntime.InferenceSession,
) -> onnxruntime.InferenceSession:
    """Return a session on the GPU, or raise `CudaError`."""
    preload_failure = _preload_libraries()
    providers = [(CUDA_PROVIDER, {"device_id": gpu_index})]
    try:
        session = create_session(graph, options, providers, enable_fallback=False)
    except Exception as error:  # ONNX Runtime's exceptions have no common base class.
        raise CudaError(t"ONNX Runtime could not load a model on the GPU: {error}") from error
    # A provider that fails to load raises nothing, even without `enable_fallback`.
    if CUDA_PROVIDER not in session.get_providers():
        cause = f" ({preload_failure})" if preload_failure else ""
        raise CudaError(t"ONNX Runtime could not load its CUDA provider{cause}. {INSTALL_REMEDY}")
    return session


def probe_cuda(
    gpu_index: int,
    list_providers: Callable[[], list[str]] = onnxruntime.get_available_providers,
    create_session: SessionFactory = onnxruntime.InferenceSession,
) -> None:
    """Raise `CudaError` unless ONNX Runtime can run a matrix product and a convolution on the GPU.

    Creating a session is not enough, as cuDNN is loaded by the first convolution.
    """
    if CUDA_PROVIDER not in list_providers():
        raise CudaError(t"This build of ONNX Runtime has no CUDA provider. {INSTALL_REMEDY}")
    from onnx.parser import parse_model  # Imported late: a run on the CPU does not need it.

    graph = parse_model(PROBE_GRAPH).SerializeToString()
    onnxruntime.set_default_logger_severity(FATAL_SEVERITY)  # The caller reports a failure.
    try:
        session = create_cuda_session(graph, gpu_index, create_session=create_session)
        session.run(None, {"inputs": np.ones(PROBE_SHAPE, np.float32)})
    except CudaError:
        raise
    except Exception as error:
        raise CudaError(t"A test computation failed ({error}). {INSTALL_REMEDY}") from error
    finally:
        onnxruntime.set_default_logger_severity(WARNING_SEVERITY)


@cache
def _preload_libraries() -> str:
    """Load NVIDIA's libraries from their wheels, and return the first failure or ""."""
    with redirect_stdout(io.StringIO()) as output:  # It prints failures, and raises nothing.
        onnxruntime.preload_dlls()
    return next((line for line in output.getvalue().splitlines() if line.startswith("Failed")), "")
