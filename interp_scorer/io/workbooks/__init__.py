"""A reader for each workbook format."""
