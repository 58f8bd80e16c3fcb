"""The progress of the pretrained models' download, measured by the growth of the hub's cache."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import interp_scorer
from interp_scorer.messages import Message
from interp_scorer.office.worker import Progress, ProgressReporter

DOWNLOAD_MEGABYTES = 1_985  # of the four default models
POLL_INTERVAL_SECONDS = 1


def measure_download_megabytes(cache_directory: Path, model_names: Sequence[str]) -> int:
    byte_count = 0
    for name in model_names:
        for path in (cache_directory / f"models--{name.replace('/', '--')}").rglob("*"):
            with suppress(OSError):  # a finished file is renamed
                byte_count += path.lstat().st_size
    return byte_count // 10**6


@contextmanager
def report_download_progress(report: ProgressReporter) -> Iterator[None]:
    """Call `report` whenever the download grows while the block runs."""
    from huggingface_hub import constants  # slow to import

    models, is_finished = interp_scorer.list_models(), threading.Event()
    cache_directory, names = Path(constants.HF_HUB_CACHE), [model.name for model in models]

    def poll_cache() -> None:
        reported = measure_download_megabytes(cache_directory, names)
        while not is_finished.wait(POLL_INTERVAL_SECONDS):
            if (megabytes := measure_download_megabytes(cache_directory, names)) > reported:
                stage = Message(t"Downloading the models, once only (MB)")
                report(Progress(stage, min(megabytes, DOWNLOAD_MEGABYTES), DOWNLOAD_MEGABYTES))
                reported = megabytes

    if not all(model.folder for model in models):
        threading.Thread(target=poll_cache, daemon=True).start()
    try:
        yield
    finally:
        is_finished.set()
