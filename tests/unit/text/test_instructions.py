from interp_scorer.data.items import Item
from interp_scorer.text.instructions import has_unrelated_sentence, remove_instructions

ANSWER = "The factory will hire 15 engineers next year."
ITEM = Item("1", "工厂明年将招聘十五名工程师。", (ANSWER,))


def test_instruction_sentences_are_removed():
    transcript = f"Question 3. Please interpret the sentence after the beep. {ANSWER} Time's up."
    assert remove_instructions(ITEM, transcript) == (ANSWER, True)


def test_sentence_with_instruction_and_answer_is_not_removed():
    transcript = f"Please begin {ANSWER}"
    assert remove_instructions(ITEM, transcript) == (transcript, True)


def test_nothing_is_removed_if_reference_resembles_instruction():
    text = "Please leave a message after the tone."
    assert remove_instructions(Item("1", "请留言", (text,)), text) == (text, False)


def test_unrelated_sentence_next_to_answer_is_detected():
    assert has_unrelated_sentence(ITEM, f"Put your headphones back on the desk. {ANSWER}")
    assert not has_unrelated_sentence(ITEM, f"Okay. {ANSWER} Thank you.")
