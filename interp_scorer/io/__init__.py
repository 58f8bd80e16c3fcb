"""Reading and writing files: spreadsheets, audio, checksums and atomic writes."""
