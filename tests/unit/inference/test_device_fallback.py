import pytest

from interp_scorer import ModelError
from interp_scorer.inference.cuda import CudaError
from interp_scorer.inference.devices import load_on_device


def create_loader(gpu_error):
    def load_on_cpu_only(device):
        if device != "cpu":
            raise gpu_error
        return device

    return load_on_cpu_only


def test_gpu_failure_falls_back_to_the_cpu():
    assert load_on_device(create_loader(CudaError("out of memory")), "cuda") == "cpu"


def test_other_model_error_does_not_fall_back():
    with pytest.raises(ModelError, match="damaged"):
        load_on_device(create_loader(ModelError("damaged")), "cuda")
