"""Whether Mandarin, noise and silence get the lowest level and are queued for review."""

import shutil
from pathlib import Path

import click
import numpy as np
import pandas as pd

import interp_scorer
from benchmarks.results import write_results
from corpora.tables import write_corpus
from interp_scorer.asr.whisper import Whisper
from interp_scorer.data.items import Item
from interp_scorer.inference import registry
from interp_scorer.io.audio import SAMPLE_RATE, read_audio
from recipes.common import EXISTING_DIRECTORY, work_option
from recipes.voices import write_recording

SILENCE_SECONDS = 5
FALLBACK_REFERENCE = "A place."  # if Whisper's output is not English


@click.command()
@click.argument("mandarin_directory", metavar="MANDARIN", type=EXISTING_DIRECTORY)
@click.argument("noise_directory", metavar="NOISES", type=EXISTING_DIRECTORY)
@work_option
def main(mandarin_directory: Path, noise_directory: Path, work_directory: Path) -> None:
    """MANDARIN holds clips and a manifest.tsv of `path` and `text`. NOISES holds Ogg files.

    A clip's item has its text as the source, and Whisper's translation of it as the reference. This
    is the worst case, in which a translated transcript would earn full marks.
    """
    directory = work_directory / "non_answers"
    shutil.rmtree(directory, ignore_errors=True)
    table_path = _write_exam(mandarin_directory, noise_directory, directory)
    scores = interp_scorer.score(table_path, out=directory / "run").scores
    scores = scores[scores["status"] != "missing"]

    metrics = {}
    for category, rows in scores.groupby(scores["candidate"].str.split().str[0]):
        metrics[category] = counts = {
            "recording_count": len(rows),
            "above_d_count": (rows["level"] != "D").sum(),
            "not_queued_count": (rows["status"] != "review").sum(),
            "flag_counts": rows["flags"].value_counts().to_dict(),
        }
        click.echo(
            f"{category}: {len(rows)} recording(s), {counts['above_d_count']} above D, "
            f"{counts['not_queued_count']} not queued; {counts['flag_counts']}"
        )
    write_results("exam_day_non_answers", metrics)


def _write_exam(mandarin_directory: Path, noise_directory: Path, directory: Path) -> Path:
    """Return the path of a responses table whose candidate IDs start with their category."""
    whisper = Whisper(registry.DEFAULT_WHISPER, thread_count=2)
    items: list[Item] = []
    recordings = []
    for clip in pd.read_csv(mandarin_directory / "manifest.tsv", sep="\t").to_dict("records"):
        path = mandarin_directory / clip["path"]
        translation = whisper.decode_text(whisper.encode_audio(read_audio(path).samples)).text
        reference = translation if translation.isascii() else FALLBACK_REFERENCE
        items.append(Item(f"M{len(items)}", clip["text"], (reference,)))
        recordings.append(("Mandarin", items[-1].id, path))
    recordings += [("noise", items[0].id, path) for path in sorted(noise_directory.glob("*.ogg"))]
    silence_path = directory / "silence.wav"
    write_recording(np.zeros(SILENCE_SECONDS * SAMPLE_RATE, np.float32), silence_path)
    recordings.append(("silence", items[0].id, silence_path))

    rows = [
        (f"{category} {index}", item_id, path.resolve())
        for index, (category, item_id, path) in enumerate(recordings)
    ]
    table = pd.DataFrame(rows, columns=["candidate", "item", "file"])
    write_corpus(items, {"responses": table}, directory)
    return directory / "responses.csv"


if __name__ == "__main__":
    main()
