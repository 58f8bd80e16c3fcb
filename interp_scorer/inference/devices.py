"""Choose between the CPU and a CUDA GPU."""

import ctypes
import logging
import sys
from collections.abc import Callable

from interp_scorer.errors import InputError
from interp_scorer.inference.cuda import CudaError, parse_gpu_index, probe_cuda
from interp_scorer.messages import Message

logger = logging.getLogger(__name__)

CUDA_DRIVER_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
CUDA_SUCCESS = 0


def count_cuda_devices() -> int:
    """Return the number of GPUs that NVIDIA's driver offers, given `CUDA_VISIBLE_DEVICES`.

    The driver is asked directly: the CPU build of ONNX Runtime lists no CUDA devices, and torch,
    which can train on them all the same, may not be installed.
    """
    try:
        driver = ctypes.CDLL(CUDA_DRIVER_LIBRARY)
    except OSError:
        return 0
    if driver.cuInit(0) != CUDA_SUCCESS:
        return 0
    count = ctypes.c_int(0)
    driver.cuDeviceGetCount(ctypes.byref(count))
    return count.value


def check_device(name: str, count_gpus: Callable[[], int] = count_cuda_devices) -> None:
    """Raise `InputError` unless `name` is "cpu", or a "cuda" or "cuda:N" that exists."""
    if name == "cpu":
        return
    devices = ["cpu"]
    if gpu_count := count_gpus():
        devices += ["cuda", *(f"cuda:{index}" for index in range(gpu_count))]
    if name not in devices:
        raise InputError(t"There is no device '{name}' here. Choose from: {', '.join(devices)}")


def select_device(
    requested: str | None,
    count_gpus: Callable[[], int] = count_cuda_devices,
    probe_gpu: Callable[[int], None] = probe_cuda,
) -> str:
    """Return the device for the pretrained models: `requested`, or else a GPU if there is one.

    If ONNX Runtime cannot compute on that GPU, log one warning and return "cpu".
    """
    device = requested or ("cuda" if count_gpus() else "cpu")
    check_device(device, count_gpus)
    if device != "cpu":
        try:
            probe_gpu(parse_gpu_index(device))
        except CudaError as error:
            _warn_about_fallback(error)
            return "cpu"
    return device


def load_on_device[Model](load: Callable[[str], Model], device: str) -> Model:
    """Return `load(device)`, or log a warning and return `load("cpu")` if the GPU fails."""
    try:
        return load(device)
    except CudaError as error:
        _warn_about_fallback(error)
    return load("cpu")


def _warn_about_fallback(error: CudaError) -> None:
    logger.warning(Message(t"The pretrained models run on the CPU, not the GPU. {error}"))
