"""Build whole-exam recordings with random formats, whose true answer spans are known."""

import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from benchmarks.accuracy.whole_exam.sources import Answer, ClipSources
from interp_scorer.asr.vad import SAMPLES_PER_FRAME, convert_db_to_amplitude, detect_voice_activity
from interp_scorer.data.arrays import Float64Array
from interp_scorer.data.items import Item
from interp_scorer.data.transcription import FRAMES_PER_SECOND
from interp_scorer.io.audio import SAMPLE_RATE, Samples
from recipes.voices import VOICES

ITEM_COUNT = 10
SPEECH_LEVEL_DB = -22.0
FORMAT_OPTIONS: dict[str, list[Any]] = {
    "speaker": ["learner", "learner", "mixed", "synthetic"],
    "prompt": ["none", "none", "human", "synthetic"],
    "prompt_level": ["loud", "loud", "faint", "other_channel"],
    "beep_count": [0, 0, 1, 2],
    "instructions": ["none", "none", "english", "mandarin"],
    "timing": ["fixed", "self_paced"],
    "noise": ["none", "hiss", "hiss", "environment", "environment", "babble"],
}
VARIANT_WEIGHTS = {
    "plain": 75,
    "skipped": 8,
    "restarted": 5,
    "paused": 8,
    "off_topic": 3,
    "mandarin": 1,
}
NOISE_RANGES_DB = {"hiss": (15, 40), "environment": (15, 30), "babble": (20, 30)}  # below speech
INSTRUCTIONS = {
    "english": (
        "This is the interpreting test. You will hear ten sentences. Put each one into English.",
        "Question {}.",
        "Now we move on to the second part.",
        "This is the end of the test. Please take off your headphones.",
    ),
    "mandarin": (
        "口译考试现在开始。请把你听到的句子译成英语。",
        "第{}题。",
        "下面是第二部分。",
        "考试到此结束。请摘下耳机。",
    ),
}


@dataclass(frozen=True)
class TrueAnswer:
    item: Item
    variant: str
    start: float  # of the clip, or of the silence that replaces it
    end: float
    speech_times: Float64Array  # of each speech frame


@dataclass(frozen=True)
class ExamRecording:
    path: Path
    exam_format: dict[str, str | int]
    answers: list[TrueAnswer]


class _Timeline:
    """Clips on two channels. `seconds` is where the next one starts."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._clips: list[tuple[int, int, Samples]] = []

    def append_clip(self, samples: Samples, pause_seconds: float, channel_index: int = 0) -> None:
        self._clips.append((round(self.seconds * SAMPLE_RATE), channel_index, samples))
        self.seconds += len(samples) / SAMPLE_RATE + pause_seconds

    def mix_channels(self) -> Samples:
        channel_count = 1 + max(channel_index for _, channel_index, _ in self._clips)
        mix = np.zeros((round(self.seconds * SAMPLE_RATE) + 1, channel_count), np.float32)
        for offset, channel_index, samples in self._clips:
            mix[offset : offset + len(samples), channel_index] += samples
        return mix


class ExamBuilder:
    """Builds the recording that `seed` determines."""

    def __init__(self, sources: ClipSources, seed: int) -> None:
        self._sources = sources
        self._name = f"{sources.split}{seed}"
        self._random = generator = random.Random(self._name)
        self._format = {name: generator.choice(values) for name, values in FORMAT_OPTIONS.items()}
        self._timeline = _Timeline()
        is_faint = self._format["prompt_level"] == "faint"
        self._program_gain_db = generator.uniform(*((-26, -15) if is_faint else (-5, 6)))
        self._program_channel = int(self._format["prompt_level"] == "other_channel")
        self._examiner_voice = generator.choice(list(VOICES))
        times = np.arange(generator.uniform(0.15, 0.8) * SAMPLE_RATE) / SAMPLE_RATE
        self._beep = 0.15 * np.sin(2 * np.pi * generator.uniform(440, 1500) * times)

    def build_recording(self, directory: Path) -> ExamRecording:
        *answers, name_clip, off_topic_clip = self._draw_answers()
        announces_items = self._random.random() < 0.5
        self._timeline.seconds = self._random.uniform(0.2, 5)
        if self._append_instruction(0) and self._random.random() < 0.3:
            self._timeline.append_clip(_set_level(name_clip.samples), self._random.uniform(2, 5))
        true_answers = []
        for index, answer in enumerate(answers):
            if index == ITEM_COUNT // 2:
                self._append_instruction(2)
            if announces_items:
                self._append_instruction(1, index + 1)
            item = replace(answer.item, id=f"{self._name}q{index + 1}")
            self._append_prompt(item)
            true_answers.append(self._append_answer(item, answer.samples, off_topic_clip.samples))
        self._append_instruction(3)

        mix = self._timeline.mix_channels()
        mix[:, 0] += self._create_noise(len(mix))
        directory.mkdir(parents=True, exist_ok=True)
        path = directory / f"{self._name}.flac"
        soundfile.write(path, mix.clip(-1, 1), SAMPLE_RATE)
        return ExamRecording(path, self._format, true_answers)

    def _draw_answers(self) -> list[Answer]:
        draw_answers = {
            "learner": self._sources.draw_learner_answers,
            "mixed": self._sources.draw_mixed_answers,
            "synthetic": self._sources.draw_practice_answers,
        }[self._format["speaker"]]
        return draw_answers(ITEM_COUNT + 2, self._random)

    def _append_instruction(self, index: int, item_number: int = 0) -> bool:
        """Append an element of `INSTRUCTIONS`, and return whether the format has them."""
        language = self._format["instructions"]
        if language == "none":
            return False
        text = INSTRUCTIONS[language][index].format(item_number)
        if language == "english":
            self._append_program(self._sources.synthesize_english(text, self._examiner_voice))
        else:
            self._append_program(self._sources.synthesize_mandarin(text))
        return True

    def _append_prompt(self, item: Item) -> None:
        """A human prompt is an unrelated sentence, which does not match the item's source."""
        if self._format["prompt"] == "synthetic":
            self._append_program(self._sources.synthesize_mandarin(item.source))
        elif self._format["prompt"] == "human":
            self._append_program(self._sources.draw_mandarin_clip(self._random)[1])

    def _append_program(self, samples: Samples) -> None:
        samples = _set_level(samples, self._program_gain_db)
        self._timeline.append_clip(samples, self._random.uniform(0.3, 2), self._program_channel)

    def _append_answer(self, item: Item, samples: Samples, off_topic: Samples) -> TrueAnswer:
        generator, timeline = self._random, self._timeline
        if self._format["beep_count"]:
            timeline.append_clip(self._beep, 0, self._program_channel)
        timeline.seconds += generator.uniform(0.1, 2.5)
        [variant] = generator.choices(list(VARIANT_WEIGHTS), list(VARIANT_WEIGHTS.values()))
        samples = _set_level(self._vary_answer(variant, samples, off_topic), generator.gauss(0, 2))
        if variant == "skipped":
            samples = np.zeros(round(generator.uniform(2, 8) * SAMPLE_RATE), np.float32)
        start, duration = timeline.seconds, len(samples) / SAMPLE_RATE
        speech_indices = np.flatnonzero(detect_voice_activity(samples).speech_mask)
        pause_seconds = generator.uniform(0.7, 5)
        if self._format["timing"] == "fixed":
            pause_seconds = max(14 - duration, 0) + generator.uniform(0.5, 2)
        timeline.append_clip(samples, pause_seconds)
        if self._format["beep_count"] == 2:
            timeline.append_clip(self._beep, generator.uniform(1, 3), self._program_channel)
        speech_times = start + speech_indices / FRAMES_PER_SECOND
        return TrueAnswer(item, variant, start, start + duration, speech_times)

    def _vary_answer(self, variant: str, samples: Samples, off_topic: Samples) -> Samples:
        if variant == "off_topic":
            return off_topic
        if variant == "mandarin":
            return self._sources.draw_mandarin_clip(self._random)[1]
        if variant not in ("restarted", "paused"):
            return samples
        vad = detect_voice_activity(samples)
        first, last = np.quantile(np.flatnonzero(vad.speech_mask), [0.3, 0.7]).astype(int)
        split = (first + vad.level_db[first:last].argmin()) * SAMPLES_PER_FRAME
        pause_seconds = self._random.uniform(*((0.5, 2.5) if variant == "restarted" else (2, 6)))
        pause = np.zeros(round(pause_seconds * SAMPLE_RATE), np.float32)
        return np.r_[samples[:split], pause, samples[0 if variant == "restarted" else split :]]

    def _create_noise(self, sample_count: int) -> Samples:
        noise_type = self._format["noise"]
        if noise_type == "none":
            return np.zeros(sample_count, np.float32)
        generator = np.random.default_rng(self._random.getrandbits(32))
        hiss = generator.standard_normal(sample_count, np.float32)
        if noise_type == "hiss":
            noise = hiss
        elif noise_type == "environment":
            noise = np.resize(self._sources.draw_noise(self._random), sample_count)
        else:
            neighbors = [self._sources.draw_learner_answers(12, self._random) for _ in range(3)]
            voices = [np.concatenate([a.samples for a in answers]) for answers in neighbors]
            noise = np.sum([np.resize(_set_level(voice), sample_count) for voice in voices], 0)
        level_db = SPEECH_LEVEL_DB - self._random.uniform(*NOISE_RANGES_DB[noise_type])
        return convert_db_to_amplitude(level_db) * (noise / noise.std() + 0.05 * hiss)


def _set_level(samples: Samples, gain_db: float = 0.0) -> Samples:
    """Scale `samples` so that their speech has an RMS level of `SPEECH_LEVEL_DB + gain_db`."""
    vad = detect_voice_activity(samples)
    level_db = 10 * np.log10(np.mean(10 ** (vad.level_db[vad.speech_mask] / 10)))
    return samples * np.float32(convert_db_to_amplitude(SPEECH_LEVEL_DB + gain_db - level_db))
