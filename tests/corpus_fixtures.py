"""Small samples in the layouts of the public corpora. Each function returns its directory."""

import itertools
from pathlib import Path

import pandas as pd

import recipes
from corpora.spoken_call import ANSWER_FILES
from tests.helpers import SAMPLE_AUDIO

SAMPLE_ANSWERS_PATH = Path(recipes.__file__).with_name("sample_exam") / "answers.tsv"


def write_mqm_corpus(directory, answers, items_by_id):
    """Write practice `answers` as the MQM sets. Candidates from 10 up are a human reference."""
    directory.mkdir(parents=True, exist_ok=True)
    items = answers["item"].map(items_by_id)
    rows = pd.DataFrame(
        {
            "seg": answers["item"],
            "system": answers["candidate"].where(answers["candidate"] < "10", "ref-B"),
            "source": [item.source for item in items],
            "refA": [item.references[0] for item in items],
            "refB": [item.references[1] for item in items],
            "candidate": answers["transcript"],
            "mqm": 12.5 * answers["mark"] - 25,
        }
    )
    for metric in ("chrF", "BERTScore", "BLEURT-20", "COMET-22"):
        rows[f"m_{metric}-refA"] = rows["mqm"]
    for name in ("wmt20_news", "wmt21_ted", "wmt22_general"):
        rows.to_csv(directory / f"{name}.tsv.xz", sep="\t", index=False)
    spans = [
        ("1", "It is <v>snowing</v>", "Accuracy/Mistranslation", "Major"),
        ("1", "It is snowing<v></v>", "Fluency/Punctuation", "Minor"),
        ("2", "It is <v>snowing</v>", "Accuracy/Mistranslation", "Minor"),
    ]
    pd.DataFrame(spans, columns=["rater", "target", "category", "severity"]).assign(
        globalSegId=1, system="A", source="下雨了。", refA="It is raining."
    ).to_csv(directory / "wmt23_spans.tsv", sep="\t", index=False)
    return directory


def write_spoken_call_corpus(directory):
    """Write two prompts, each with 24 accepted answers and three labelled ones."""
    directory.mkdir(parents=True, exist_ok=True)
    prompt_elements, rows = "", []
    for prompt, noun in {"Frag: Füller": "pen", "Frag: Tasse": "cup"}.items():
        accepted = itertools.product(
            ["", "i want", "can i have", "give me", "i need", "may i take"],
            ["a", "one"],
            [noun],
            ["", "please"],
        )
        responses = "".join(f"<response>{' '.join(words).strip()}</response>" for words in accepted)
        prompt_elements += f"<prompt_unit><prompt>{prompt}</prompt>{responses}</prompt_unit>"
        rows += [
            (prompt, f"a {noun}*z please", "correct", "correct"),
            (prompt, f"i wants {noun}", "incorrect", "correct"),
            (prompt, "*silence", "incorrect", "incorrect"),
        ]
    grammar = f"<grammar>{prompt_elements}</grammar>"
    (directory / "referenceGrammar.xml").write_text(grammar, encoding="utf-8")
    table = pd.DataFrame(rows, columns=["Prompt", "Transcription", "language", "meaning"])
    for name in ANSWER_FILES:
        table.to_csv(directory / name, sep="\t", index_label="Id")
    return directory


def write_speechocean_corpus(directory):
    """Write a manifest of sample-exam recordings: four train clips and two test clips."""
    directory.mkdir(parents=True, exist_ok=True)
    clips = pd.read_csv(SAMPLE_ANSWERS_PATH, sep="\t", dtype=str).loc[[1, 2, 7, 8, 0, 4]]
    paths = [SAMPLE_AUDIO / f"{clip.candidate}_{clip.item}.mp3" for clip in clips.itertuples()]
    pd.DataFrame(
        {
            "utt": list("abcdef"),
            "split": ["train"] * 4 + ["test"] * 2,
            "speaker": "1",
            "age": 20,
            "gender": "f",
            "path": paths,
            "seconds": 6,
            "text": clips["text"],
            "fluency_mean": [9, 9, 4, 3, 9, 6],
        }
    ).to_csv(directory / "manifest.tsv", sep="\t", index=False)
    words = pd.DataFrame({"utt": list("abcdef"), "word": list(clips["text"].str.split())})
    words = words.explode("word").assign(word_accuracy_raters="10 9 8 8 2")
    words.to_csv(directory / "pronunciation.tsv.xz", sep="\t", index=False)
    return directory
