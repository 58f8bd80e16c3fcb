import pytest

from interp_scorer.errors import InputError
from interp_scorer.inference.cuda import CudaError
from interp_scorer.inference.devices import check_device, select_device


@pytest.mark.parametrize(
    ("requested", "gpu_count", "has_gpu_runtime", "expected", "expects_warning"),
    [
        (None, 0, False, "cpu", False),
        (None, 0, True, "cpu", False),
        (None, 1, True, "cuda", False),
        (None, 1, False, "cpu", True),
        ("cpu", 1, True, "cpu", False),
        ("cpu", 1, False, "cpu", False),
        ("cuda", 1, False, "cpu", True),
        ("cuda:1", 2, True, "cuda:1", False),
    ],
)
def test_device_selection(requested, gpu_count, has_gpu_runtime, expected, expects_warning, caplog):
    def probe_gpu(gpu_index):
        assert gpu_index == gpu_count - 1
        if not has_gpu_runtime:
            raise CudaError("No provider")

    assert select_device(requested, lambda: gpu_count, probe_gpu) == expected
    warning = "The pretrained models run on the CPU, not the GPU. No provider"
    assert caplog.messages == ([warning] if expects_warning else [])


@pytest.mark.parametrize(
    ("name", "gpu_count", "choices"),
    [("cuda", 0, "cpu"), ("cuda:1", 1, "cpu, cuda, cuda:0"), ("gpu", 0, "cpu")],
)
@pytest.mark.parametrize("function", [check_device, select_device])
def test_unknown_device_error_lists_choices(function, name, gpu_count, choices):
    with pytest.raises(InputError, match=f"no device '{name}' here. Choose from: {choices}$"):
        function(name, lambda: gpu_count)


def test_driver_query_rejects_absent_gpu():
    with pytest.raises(InputError, match="no device 'cuda:999'"):
        check_device("cuda:999")
