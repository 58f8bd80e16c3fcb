"""From a response to its transcription."""

from interp_scorer.asr.base import SpeechRecognizer
from interp_scorer.data.responses import Response
from interp_scorer.data.transcription import Transcription
from interp_scorer.errors import RecordingError
from interp_scorer.io.audio import Audio, AudioPayload, read_audio


def transcribe_response(
    response: Response, recognizer: SpeechRecognizer | None, audio: AudioPayload | None = None
) -> Transcription:
    """Transcribe the response's recording, or wrap its typed transcript if it has no recording.

    `audio` replaces the file on a machine that cannot read it. Raises `RecordingError`.
    """
    recording, transcript = response.recording, response.transcript or ""
    if recording is None:
        return Transcription(transcript, transcript)
    if recognizer is None:
        raise ValueError("recognizer is required for a response with a recording")
    if isinstance(audio, RecordingError):
        raise audio
    if not isinstance(audio, Audio):
        source = recording.path if audio is None else audio
        audio = read_audio(source, recording.start, recording.end, recording.channel)
    return recognizer.transcribe_audio(audio, transcript, response.item)
