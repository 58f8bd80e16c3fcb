"""How many spoken grammar errors and fillers Whisper transcribes, and its word timing error."""

import difflib
import itertools
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.results import write_results
from corpora.practice import load_learner_sentences, load_probes
from interp_scorer.asr.recognizer import WhisperRecognizer
from interp_scorer.asr.vad import SAMPLES_PER_FRAME, detect_voice_activity, find_runs
from interp_scorer.asr.whisper import Whisper
from interp_scorer.asr.word_alignment import align_words
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import Item
from interp_scorer.data.rescoring import RescoringResult
from interp_scorer.inference import registry
from interp_scorer.io.audio import SAMPLE_RATE, Audio, Samples
from interp_scorer.text.lexicon import FILLERS
from interp_scorer.text.normalization import split_verbatim_words
from recipes.common import map_cached, work_option
from recipes.voices import VOICES, SpeechSynthesizer

WORDS_PER_PHRASE = 4
TIMING_TOLERANCE_SECONDS = 0.1
SENTENCES_PER_TIMED_ANSWER = 5


class SyntheticSpeechTranscriber:
    """Synthesizes texts and transcribes them, with checkpoints in `work_directory`."""

    def __init__(self, work_directory: Path) -> None:
        self._work_directory = work_directory
        self._synthesizer = SpeechSynthesizer()
        self._whisper = Whisper(registry.DEFAULT_WHISPER)
        self._recognizer = WhisperRecognizer(self._whisper)

    def transcribe_texts(
        self, texts: Iterable[str], references: Iterable[str]
    ) -> list[RescoringResult]:
        """Transcribe each distinct text as the answer to an item that has its reference."""
        path = self._work_directory / "transcripts.sqlite"
        tasks = {pair[0]: pair for pair in zip(texts, references, strict=True)}
        return map_cached(path, lambda pair: self._transcribe_text(*pair), tasks)

    def measure_timing_errors(self, texts: Iterable[str]) -> Float64Array:
        """Return the error, in seconds, in the aligned start of each phrase but a text's first."""
        path = self._work_directory / "word_times.sqlite"
        return np.concatenate(map_cached(path, self._align_phrases, {text: text for text in texts}))

    def _transcribe_text(self, text: str, reference: str) -> RescoringResult:
        audio = Audio(self._synthesizer.synthesize(text, _select_voice(text)))
        transcription = self._recognizer.transcribe_audio(audio, item=Item("", "", (reference,)))
        return transcription.rescoring or RescoringResult(transcription.english_text)

    def _align_phrases(self, text: str) -> Float64Array:
        # Phrases are synthesized separately and concatenated, so each one's start is known.
        words = text.split()
        phrase_samples = [
            _trim_silence(self._synthesizer.synthesize(" ".join(phrase), _select_voice(text)))
            for phrase in itertools.batched(words, WORDS_PER_PHRASE, strict=False)
        ]
        expected_starts = np.cumsum(list(map(len, phrase_samples)))[:-1] / SAMPLE_RATE
        audio = Audio(np.concatenate(phrase_samples))
        transcription = self._recognizer.transcribe_audio(audio, text)
        starts = [start for _, start, _ in align_words(audio, transcription, words, self._whisper)]
        return np.array(starts[WORDS_PER_PHRASE::WORDS_PER_PHRASE]) - expected_starts


@click.command()
@click.option(
    "--sentences",
    "max_sentence_count",
    default=200,
    show_default=True,
    help="The maximum number of texts for each measurement.",
)
@work_option
def main(max_sentence_count: int, work_directory: Path) -> None:
    """Transcribe synthetic speech of the learner sentences, and of answers with fillers."""
    transcriber = SyntheticSpeechTranscriber(work_directory)
    max_answer_count = max(max_sentence_count // SENTENCES_PER_TIMED_ANSWER, 1)
    metrics = {
        "grammar_errors": _report_grammar_errors(transcriber, max_sentence_count),
        "fillers": _report_fillers(transcriber, max_sentence_count),
        "word_starts": _report_word_starts(transcriber, max_answer_count),
    }
    write_results("transcription", metrics)


def classify_errors(
    spoken_words: Sequence[str], corrected_words: Sequence[str], recognized_words: Sequence[str]
) -> Iterator[str]:
    """Yield "preserved", "corrected" or "misrecognised" for each grammar error.

    An error is a span in which `spoken_words` differs from `corrected_words`. Each version is
    searched for in `recognized_words` with one word of context on each side.
    """
    spoken, corrected = ["^", *spoken_words, "$"], ["^", *corrected_words, "$"]
    recognized_text = f" ^ {' '.join(recognized_words)} $ "

    def is_recognized(words: list[str], start: int, end: int) -> bool:
        return f" {' '.join(words[start - 1 : end + 1])} " in recognized_text

    opcodes = difflib.SequenceMatcher(None, spoken, corrected).get_opcodes()
    for tag, spoken_start, spoken_end, corrected_start, corrected_end in opcodes:
        if tag == "equal":
            continue
        if is_recognized(spoken, spoken_start, spoken_end):
            yield "preserved"
        elif is_recognized(corrected, corrected_start, corrected_end):
            yield "corrected"
        else:
            yield "misrecognised"


def _report_grammar_errors(
    transcriber: SyntheticSpeechTranscriber, max_sentence_count: int
) -> dict[str, object]:
    rows = load_learner_sentences().query("sentence != corrected")
    rows = rows.sample(frac=1, random_state=0)[:max_sentence_count]
    results = transcriber.transcribe_texts(rows["sentence"], rows["corrected"])
    metrics: dict[str, object] = {"sentence_count": len(rows)}
    for name, transcripts in {
        "first_pass": [result.first_pass_text for result in results],
        "rescored": [result.text for result in results],
    }.items():
        counts = Counter(
            category
            for texts in zip(rows["sentence"], rows["corrected"], transcripts, strict=True)
            for category in classify_errors(*map(split_verbatim_words, texts))
        )
        click.echo(f"{name}: {counts.total()} errors in {len(rows)} sentences: {dict(counts)}")
        metrics[name] = counts
    return metrics


def _report_fillers(
    transcriber: SyntheticSpeechTranscriber, max_answer_count: int
) -> dict[str, object]:
    texts = list(load_probes("test").query("probe == 'fillers'")["transcript"][:max_answer_count])
    spoken_counts = [_count_fillers(split_verbatim_words(text)) for text in texts]
    results = transcriber.transcribe_texts(texts, texts)
    recognized_counts = [
        _count_fillers(split_verbatim_words(result.first_pass_text)) for result in results
    ]
    filler_count = sum(spoken_counts)
    recall = np.minimum(spoken_counts, recognized_counts).sum() / filler_count
    click.echo(f"{filler_count} fillers in {len(texts)} answers: {recall:.0%} transcribed")
    return {"answer_count": len(texts), "filler_count": filler_count, "recall": recall}


def _report_word_starts(
    transcriber: SyntheticSpeechTranscriber, max_answer_count: int
) -> dict[str, object]:
    texts = load_probes("test").query("probe == 'base'")["transcript"][:max_answer_count]
    errors = transcriber.measure_timing_errors(
        text for text in texts if len(text.split()) > WORDS_PER_PHRASE
    )
    median_error = np.median(errors)
    accuracy = (abs(errors) <= TIMING_TOLERANCE_SECONDS).mean()
    click.echo(
        f"{len(errors)} word starts: median error {median_error:+.2f} s, "
        f"{accuracy:.0%} within {TIMING_TOLERANCE_SECONDS} s"
    )
    return {
        "count": len(errors),
        "median_error_seconds": median_error,
        "tolerance_seconds": TIMING_TOLERANCE_SECONDS,
        "fraction_within_tolerance": accuracy,
    }


def _select_voice(text: str) -> str:
    return random.Random(text).choice(list(VOICES))


def _count_fillers(words: Iterable[str]) -> int:
    return sum(word in FILLERS for word in words)


def _trim_silence(samples: Samples) -> Samples:
    speech_spans = find_runs(detect_voice_activity(samples).speech_mask)
    return samples[speech_spans[0][0] * SAMPLES_PER_FRAME : speech_spans[-1][1] * SAMPLES_PER_FRAME]


if __name__ == "__main__":
    main()
