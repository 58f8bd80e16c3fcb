"""Everything that knows about earlier run formats."""
