"""Find each item's answer in a recording of a whole exam."""
