"""Speech recognition: from audio to a `Transcription`."""
