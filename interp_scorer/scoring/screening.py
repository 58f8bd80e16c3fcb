"""Select the tokens to score, and flag what an examiner should check."""

from interp_scorer.data.flags import Flag
from interp_scorer.data.items import Item
from interp_scorer.data.responses import Response
from interp_scorer.data.transcription import Transcription
from interp_scorer.text.instructions import has_unrelated_sentence, remove_instructions
from interp_scorer.text.normalization import is_mostly_foreign, normalize_response
from interp_scorer.text.numbers import Token

MIN_SNR_DB = 10.0
MAX_CLIPPED_FRACTION = 0.2
MAX_EXTRA_TOKENS = 20  # beyond twice the longest reference; training has no longer responses
MAX_RELIABLE_WORDS = 800  # in a reference; beyond this, false alarms can cost a level


def select_tokens(
    response: Response, transcription: Transcription
) -> tuple[list[Token], set[Flag]]:
    """Return the normalized English tokens of the response, and its flags so far."""
    item, text, flags = response.item, transcription.english_text, set(transcription.flags)
    if response.needs_recognition:
        text, had_instructions = remove_instructions(item, text)
        if had_instructions:
            flags.add(Flag.EXTRA_SPEECH)
    tokens = normalize_response(text, item)
    if is_mostly_foreign(text):
        flags.add(Flag.NOT_ENGLISH)
        # Digits in Mandarin text are Mandarin too: 500名工人 has no English.
        tokens = [token for token in tokens if not token.is_number]
    if not tokens and Flag.NOT_ENGLISH not in flags:
        flags.add(Flag.NO_SPEECH)
    reference_length = max(len(reference.split()) for reference in item.references)
    if len(tokens) > 2 * reference_length + MAX_EXTRA_TOKENS:
        flags.add(Flag.OVERLONG_ANSWER)
    return tokens, flags


def is_overlong_item(item: Item) -> bool:
    """Return whether `item` is so long that a lost mark may be a false alarm."""
    return len(item.references[0].split()) > MAX_RELIABLE_WORDS


def find_recording_flags(item: Item, transcription: Transcription) -> set[Flag]:
    """Return a flag for each fault of the recording that could explain a low score."""
    quality = transcription.signal_quality
    conditions = {
        Flag.CUT_OFF: quality and quality.may_be_incomplete,
        Flag.NOISY: quality and quality.snr_db < MIN_SNR_DB,
        Flag.CLIPPED: quality and quality.clipped_fraction > MAX_CLIPPED_FRACTION,
        Flag.EXTRA_SPEECH: has_unrelated_sentence(item, transcription.english_text),
    }
    return {flag for flag, applies in conditions.items() if applies}
