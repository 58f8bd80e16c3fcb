"""Records that pass between the stages: items, responses, transcriptions, scores and ratings."""
