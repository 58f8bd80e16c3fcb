"""From machine scores and human ratings to final scores, the review queue and totals."""
