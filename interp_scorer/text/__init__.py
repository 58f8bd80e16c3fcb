"""Text processing: normalization, numbers, disfluencies, tagging, encoding and alignment."""
