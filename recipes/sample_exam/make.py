"""Synthesize the sample exam's recordings from `answers.tsv`."""

from pathlib import Path

import pandas as pd

from interp_scorer.api.init import SAMPLE_EXAM
from recipes.voices import SpeechSynthesizer, write_recording

ANSWERS_PATH = Path(__file__).with_name("answers.tsv")


def main() -> None:
    synthesizer = SpeechSynthesizer()
    answers = pd.read_csv(ANSWERS_PATH, sep="\t", dtype={"candidate": str})
    for answer in answers.to_dict("records"):
        samples = synthesizer.synthesize(answer["text"], answer["voice"], answer["length_scale"])
        file_name = f"{answer['candidate']}_{answer['item']}.mp3"
        write_recording(samples, SAMPLE_EXAM / "audio" / file_name)


if __name__ == "__main__":
    main()
