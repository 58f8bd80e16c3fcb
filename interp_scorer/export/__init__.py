"""CSV, XLSX, HTML and TextGrid views of a run. Nothing here writes to the run store."""
