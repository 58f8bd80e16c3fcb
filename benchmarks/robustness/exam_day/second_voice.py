"""How often a second voice is flagged, and how often one voice is. Whisper is not run."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.results import write_results
from interp_scorer.asr.segmentation import FramedAudio
from interp_scorer.asr.speaker_embedding import VoiceAnalysis, analyze_voice
from interp_scorer.io.audio import Samples, read_audio
from interp_scorer.review.voice_comparison import MIN_VOICE_SIMILARITY, compute_voice_similarities
from recipes.common import EXISTING_DIRECTORY
from recipes.speaker_model import mixtures
from recipes.speaker_model.splits import read_split

PAIRINGS = ("any", "same sex", "same sex, equalized")
EXAM_SIZES = (3, 10, 20)
EXAMS_PER_SPEAKER = 10
LONG_ANSWER_CLIP_COUNT = 6
LONGEST_ANSWER_CLIP_COUNT = 14
NOISY_CLIP_COUNT = 5
PART_COUNT = 3  # answers into which a long recording is cut
FALSE_ALARM_QUANTILES = (0.002, 0.005, 0.01)

# A condition's name, a response, and the candidate's other responses
type Trial = tuple[str, VoiceAnalysis, Sequence[VoiceAnalysis]]


@click.command()
@click.argument("speech_directory", metavar="SPEECHOCEAN", type=EXISTING_DIRECTORY)
@click.option("--split", type=click.Choice(["test", "validation"]), default="test")
@click.option(
    "--recordings",
    "recording_directories",
    type=EXISTING_DIRECTORY,
    multiple=True,
    help="A directory of long WAV files, each of one speaker.",
)
def main(speech_directory: Path, split: str, recording_directories: Sequence[Path]) -> None:
    """Simulate exams from the adults of SPEECHOCEAN."""
    speakers = read_split(speech_directory, split).groupby("speaker")
    clips = {name: [read_audio(path).samples for path in rows["path"]] for name, rows in speakers}
    trials = list(_ExamSimulator(clips, speakers["gender"].first().to_dict()).iter_trials())
    for directory in recording_directories:
        trials += _iter_recording_trials(directory)

    outcomes = defaultdict(list)
    genuine_scores = []
    for condition, voice, other_voices in trials:
        similarity = _compute_similarity(voice, other_voices)
        is_flagged = voice.has_second_voice or similarity < MIN_VOICE_SIMILARITY
        outcomes[condition].append((is_flagged, voice.has_second_voice))
        if condition.startswith("one voice"):
            genuine_scores.append((similarity, voice.change_score, voice.overlap_score))
    metrics: dict[str, object] = {}
    for condition, rows in sorted(outcomes.items()):
        rate, within_rate = np.mean(rows, axis=0)
        metrics[condition] = {"count": len(rows), "flagged": rate, "flagged_alone": within_rate}
        click.echo(f"{condition}: {rate:.1%} of {len(rows)} flagged, {within_rate:.1%} alone")
    if split == "validation":
        similarities, *scores = zip(*genuine_scores, strict=True)
        for quantile in FALSE_ALARM_QUANTILES:
            change, overlap = (np.quantile(values, 1 - quantile) for values in scores)
            click.echo(
                f"{quantile:.1%} false alarms each: change {change:.1f}, overlap {overlap:.1f}, "
                f"similarity {np.quantile(similarities, quantile):.2f}"
            )
    write_results(f"exam_day_second_voice_{split}", metrics)


class _ExamSimulator:
    """`clips` and `sexes` are keyed by speaker."""

    def __init__(self, clips: Mapping[str, list[Samples]], sexes: Mapping[str, str]) -> None:
        self._clips, self._sexes = clips, sexes
        self._voices = {speaker: list(map(_analyze_samples, clips[speaker])) for speaker in clips}
        self._generator = np.random.default_rng(0)

    def iter_trials(self) -> Iterator[Trial]:
        for speaker in self._clips:
            yield from self._iter_genuine_trials(speaker)
            for pairing in PAIRINGS:
                yield from self._iter_replaced_trials(speaker, pairing)
                yield from self._iter_mixed_trials(speaker, pairing)

    def _iter_genuine_trials(self, speaker: str) -> Iterator[Trial]:
        clips, voices = self._clips[speaker], self._voices[speaker]
        for index, voice in enumerate(voices):
            others = self._shuffle_values(voices[:index] + voices[index + 1 :])
            for size in EXAM_SIZES:
                yield f"one voice, 1 clip, {size} answers", voice, others[: size - 1]
            outlier = self._shuffle_values(self._voices[self._choose_neighbor(speaker, "any")])[0]
            yield "one voice, 1 clip, 3 answers of which 1 is replaced", voice, [others[0], outlier]
        for clip in clips[:NOISY_CLIP_COUNT]:
            voice = _analyze_samples(mixtures.add_room_noise(clip, self._generator))
            yield "one voice, 1 clip with noise", voice, voices[-2:]
        long_voices = [
            _analyze_samples(np.concatenate(clips[start : start + LONG_ANSWER_CLIP_COUNT]))
            for start in range(0, PART_COUNT * LONG_ANSWER_CLIP_COUNT, LONG_ANSWER_CLIP_COUNT)
        ]
        yield from _iter_exam_trials(f"one voice, {LONG_ANSWER_CLIP_COUNT} clips", long_voices)
        voice = _analyze_samples(np.concatenate(clips[:LONGEST_ANSWER_CLIP_COUNT]))
        yield f"one voice, {LONGEST_ANSWER_CLIP_COUNT} clips", voice, voices[-2:]

    def _iter_replaced_trials(self, speaker: str, pairing: str) -> Iterator[Trial]:
        """A neighbor speaks the whole response."""
        for _ in range(EXAMS_PER_SPEAKER):
            if "equalized" in pairing:
                reference = self._shuffle_values(self._clips[speaker])[0]
                voice = _analyze_samples(self._sample_neighbor_clip(speaker, pairing, reference))
            else:
                neighbor = self._choose_neighbor(speaker, pairing)
                voice = self._shuffle_values(self._voices[neighbor])[0]
            others = self._shuffle_values(self._voices[speaker])
            for size in EXAM_SIZES:
                yield f"replaced, {size} answers, {pairing}", voice, others[: size - 1]

    def _iter_mixed_trials(self, speaker: str, pairing: str) -> Iterator[Trial]:
        """A neighbor speaks one clip during the response."""
        conditions = [(arrangement, 1) for arrangement in mixtures.ARRANGEMENTS]
        for arrangement, clip_count in [*conditions, ("between", LONG_ANSWER_CLIP_COUNT)]:
            indices = self._generator.permutation(len(self._clips[speaker]))
            candidate = np.concatenate([self._clips[speaker][i] for i in indices[:clip_count]])
            neighbor = self._sample_neighbor_clip(speaker, pairing, candidate)
            samples = mixtures.mix_speakers(candidate, neighbor, arrangement)
            if "equalized" in pairing:
                samples = mixtures.add_room_noise(samples, self._generator)
            others = [self._voices[speaker][i] for i in indices[clip_count : clip_count + 9]]
            yield (
                f"{arrangement}, {clip_count} clip(s), {pairing}",
                _analyze_samples(samples),
                others,
            )

    def _sample_neighbor_clip(self, speaker: str, pairing: str, reference: Samples) -> Samples:
        clip = self._shuffle_values(self._clips[self._choose_neighbor(speaker, pairing)])[0]
        match = mixtures.match_spectrum if "equalized" in pairing else mixtures.match_level
        return match(clip, reference)

    def _choose_neighbor(self, speaker: str, pairing: str) -> str:
        neighbors = [
            other
            for other, sex in self._sexes.items()
            if other != speaker and (pairing == "any" or sex == self._sexes[speaker])
        ]
        return self._shuffle_values(neighbors)[0]

    def _shuffle_values[Value](self, values: Sequence[Value]) -> list[Value]:
        return [values[index] for index in self._generator.permutation(len(values)).tolist()]


def _iter_recording_trials(directory: Path) -> Iterator[Trial]:
    for path in sorted(directory.glob("*.wav")):
        samples = read_audio(path).samples
        yield f"{directory.name}, whole", _analyze_samples(samples), []
        parts = list(map(_analyze_samples, np.array_split(samples, PART_COUNT)))
        yield from _iter_exam_trials(f"{directory.name}, cut into {PART_COUNT} answers", parts)


def _iter_exam_trials(condition: str, voices: list[VoiceAnalysis]) -> Iterator[Trial]:
    for index, voice in enumerate(voices):
        yield condition, voice, voices[:index] + voices[index + 1 :]


def _analyze_samples(samples: Samples) -> VoiceAnalysis:
    return analyze_voice(FramedAudio.from_samples(samples))


def _compute_similarity(voice: VoiceAnalysis, other_voices: Sequence[VoiceAnalysis]) -> float:
    if not voice.embedding:
        return 1.0
    embeddings = [other.embedding for other in (voice, *other_voices) if other.embedding]
    labels = np.zeros(len(embeddings), int)
    return float(compute_voice_similarities(np.array(embeddings, np.float32), labels)[0])


if __name__ == "__main__":
    main()
