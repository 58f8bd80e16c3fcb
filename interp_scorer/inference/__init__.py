"""Pretrained models: download, convert, verify and run."""
