from interp_scorer.inference.registry import (
    DEFAULT_WHISPER,
    DOWNLOAD_REVISIONS,
    DRAFT_WHISPER,
    add_revision,
    strip_revision,
)


def test_pinned_name_round_trips():
    assert add_revision(DEFAULT_WHISPER) == "openai/whisper-small@973afd24965f"
    assert strip_revision(add_revision(DEFAULT_WHISPER)) == DEFAULT_WHISPER


def test_other_names_and_revisions_are_unchanged():
    assert add_revision("someone/tiny") == "someone/tiny"
    assert strip_revision("openai/whisper-small@0123") == "openai/whisper-small@0123"


def test_draft_model_is_pinned_but_keeps_the_name_that_runs_store():
    assert DRAFT_WHISPER in DOWNLOAD_REVISIONS
    assert add_revision(DRAFT_WHISPER) == "openai/whisper-tiny"
