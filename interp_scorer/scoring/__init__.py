"""The `Scorer`: from a response to a `MachineScore`."""
