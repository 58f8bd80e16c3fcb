"""The default pretrained models, pinned so that an upstream change cannot change a score."""

DEFAULT_WHISPER = "openai/whisper-small"
DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
DRAFT_WHISPER = "openai/whisper-tiny"  # only for finding the answers in a whole-exam recording

# Stored runs and models refer to these names, so never change a revision: add a new name.
REVISIONS = {
    DEFAULT_WHISPER: "973afd24965f72e36ca33b3055d56a652f456b4d",
    DEFAULT_ENCODER: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    DEFAULT_NLI_MODEL: "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
}
# Runs that were scored with `whisper=DRAFT_WHISPER` store its name without a revision.
DOWNLOAD_REVISIONS = REVISIONS | {DRAFT_WHISPER: "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"}
SHORT_REVISION_LENGTH = 12


def add_revision(name: str) -> str:
    """Return `name@revision`, or `name` itself if the model is not pinned."""
    return f"{name}@{REVISIONS[name][:SHORT_REVISION_LENGTH]}" if name in REVISIONS else name


def strip_revision(name: str) -> str:
    """Invert `add_revision`. A revision other than the pinned one is not stripped."""
    return next((pinned for pinned in REVISIONS if add_revision(pinned) == name), name)
