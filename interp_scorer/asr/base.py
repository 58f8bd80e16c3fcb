"""The interface between speech recognition and scoring."""

from typing import Protocol

from interp_scorer.data.items import Item
from interp_scorer.data.transcription import Transcription
from interp_scorer.io.audio import Audio


class SpeechRecognizer(Protocol):
    """Turns the audio of one response into text. Implementations must be thread-safe."""

    def transcribe_audio(
        self, audio: Audio, transcript: str = "", item: Item | None = None
    ) -> Transcription:
        """Return the transcription of `audio`.

        A non-empty `transcript` is used as the text, and only timing and signal quality are
        measured. The references and key points of `item` may decide between readings that the
        audio supports. Silence and other languages are reported as flags, not raised.
        """
