"""Automated essay scoring.

Training:  table -> marked_prompts -> training -> serialization
Scoring:   table -> scoring -> run

Each essay passes through screening, a method (`ensemble`, or one in `papers`), scaling and the
guards; `scorer` joins those four steps.
"""
