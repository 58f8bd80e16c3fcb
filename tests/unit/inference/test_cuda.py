"""These use fake sessions, and need no GPU."""

from types import SimpleNamespace

import onnxruntime
import pytest

from interp_scorer.inference.cuda import CUDA_PROVIDER, CudaError, probe_cuda


def list_gpu_build_providers():
    return [CUDA_PROVIDER, "CPUExecutionProvider"]


def create_cpu_session(graph, options, providers, **keywords):
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], **keywords)


def raise_driver_error(*arguments, **keywords):
    raise RuntimeError("CUDA driver version is insufficient")


def create_session_without_cudnn(*arguments, **keywords):
    def run_graph(output_names, inputs):
        raise RuntimeError("cuDNN is unavailable")

    return SimpleNamespace(get_providers=list_gpu_build_providers, run=run_graph)


def test_cpu_build_is_rejected_with_the_install_command():
    with pytest.raises(CudaError, match=r"no CUDA provider.*install\.py --gpu"):
        probe_cuda(0, lambda: ["CPUExecutionProvider"])


@pytest.mark.parametrize(
    ("create_session", "message"),
    [
        (create_cpu_session, r"could not load its CUDA provider.*install\.py --gpu"),
        (raise_driver_error, "driver version is insufficient"),
        (create_session_without_cudnn, r"cuDNN is unavailable.*install\.py --gpu"),
    ],
)
def test_provider_failure_raises_cuda_error(create_session, message):
    with pytest.raises(CudaError, match=message):
        probe_cuda(0, list_gpu_build_providers, create_session)


def test_probe_graph_runs_on_the_requested_gpu():
    outputs = []

    def create_session(graph, options, providers, enable_fallback):
        assert (providers, enable_fallback) == ([(CUDA_PROVIDER, {"device_id": 1})], False)
        session = create_cpu_session(graph, options, providers)
        return SimpleNamespace(
            get_providers=list_gpu_build_providers,
            run=lambda *arguments: outputs.extend(session.run(*arguments)),
        )

    probe_cuda(1, list_gpu_build_providers, create_session)
    assert [output.item() for output in outputs] == [64]
