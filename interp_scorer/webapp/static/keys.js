// Keyboard shortcuts and form behaviour. Pressing an element's data-key clicks it, or focuses it if
// it is a form field.
"use strict";

const FIELD_SELECTOR = "input, textarea, select";
const TEXT_FIELD_SELECTOR = "input:not([type=checkbox], [type=radio]), textarea, select";
const INPUT_METHOD_KEY_CODE = 229;
const KEYS_BY_CODE = {
  Space: " ", Slash: "/", Period: ".", NumpadDecimal: ".", Comma: ",", BracketLeft: "[", BracketRight: "]",
};

// Safari ends a composition before the keydown of its Enter or Esc, which has only the key code.
function isInputMethodEvent(event) {
  return event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE || event.key === "Process";
}

// An input method hides the character, or replaces it with a Chinese one, so use the physical key.
function getShortcutKey(event) {
  const key = (event.key ?? "").normalize("NFKC").toLowerCase();
  if (/^[ -~]+$/.test(key) && key !== "process" && key !== "unidentified") return key;
  const code = event.code ?? "";
  if (/^Digit/.test(code) && event.shiftKey) return "";
  return KEYS_BY_CODE[code] ?? code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
}

function focusAtEnd(field) {
  field.focus();
  if (typeof field.selectionStart === "number") field.setSelectionRange(field.value.length, field.value.length);
}

function handleFieldKey(event) {
  const field = event.target;
  if (isInputMethodEvent(event)) {
    if (event.key === "Enter") event.preventDefault(); // it must not submit the form
    return;
  }
  if (event.key === "Escape") field.blur();
  // Enter always moves to an empty reason first. Otherwise a reason typed from habit would trigger
  // shortcuts on the next page.
  if (event.key === "Enter" && field.id === "mark" && !field.form.elements.reason.value) {
    event.preventDefault();
    field.form.elements.reason.focus();
  }
  if (event.key === "Enter" && field.matches("textarea")) {
    event.preventDefault();
    field.form.requestSubmit();
  }
}

function startMark(markInput, event, key) {
  markInput.focus();
  markInput.value = key;
  if (!isInputMethodEvent(event)) {
    event.preventDefault();
    return;
  }
  // The input method may or may not insert the character too. If it does, it replaces the selection.
  markInput.select();
  const controller = new AbortController();
  const options = { signal: controller.signal };
  const collapseSelection = () => {
    focusAtEnd(markInput);
    controller.abort();
  };
  markInput.addEventListener("keydown", collapseSelection, options);
  for (const type of ["beforeinput", "compositionstart", "blur"]) {
    markInput.addEventListener(type, () => controller.abort(), options);
  }
}

function handleShortcutKey(event) {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const key = getShortcutKey(event);
  if (!key || (key === " " && event.target.matches("button, summary, input"))) return;

  const markInput = document.getElementById("mark");
  const boundElement = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const rowLinks = [...document.querySelectorAll(".list tbody a")];
  if (markInput && /^[0-9.]$/.test(key)) {
    startMark(markInput, event, key);
  } else if (rowLinks.length && (key === "j" || key === "k")) {
    const rowIndex = rowLinks.indexOf(event.target) + (key === "j" ? 1 : -1);
    rowLinks[Math.max(rowIndex, 0)]?.focus();
  } else if (boundElement && !event.repeat) {
    event.preventDefault();
    if (boundElement.matches(FIELD_SELECTOR)) focusAtEnd(boundElement);
    else boundElement.click();
  }
}

function parseMark(text) {
  return Number(text.normalize("NFKC").replace(/[,。]/, "."));
}

function handleSubmit(event) {
  const form = event.currentTarget;
  if (event.defaultPrevented) return;
  if (form.dataset.submitted) {
    event.preventDefault(); // a second key press must not submit the form twice
    return;
  }
  const { mark, reason } = form.elements;
  const { currentMark } = form.dataset; // undefined if no mark needs a reason
  if (currentMark !== undefined && parseMark(mark.value) !== parseFloat(currentMark) && !reason.value.trim()) {
    event.preventDefault();
    reason.focus();
    return;
  }
  form.dataset.submitted = "true";
  form.querySelector(".busy")?.removeAttribute("hidden");
}

// Return the field whose text would be lost by confirming `mark`, or null.
function findUnsavedField(mark) {
  const markInput = document.getElementById("mark");
  if (markInput.value.trim() && parseMark(markInput.value) !== parseMark(mark)) return markInput;
  const transcript = document.querySelector("#editor[open] textarea");
  return transcript && transcript.value !== transcript.defaultValue ? transcript : null;
}

function handleMarkButtonClick(event) {
  const button = event.currentTarget;
  const markInput = document.getElementById("mark");
  const unsavedField = button.id === "confirm" && findUnsavedField(button.dataset.mark);
  document.getElementById("unsaved").hidden = !unsavedField;
  if (unsavedField) {
    focusAtEnd(unsavedField);
    return;
  }
  markInput.value = button.dataset.mark;
  if (button.id === "confirm") markInput.form.requestSubmit();
  else focusAtEnd(markInput);
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches(TEXT_FIELD_SELECTOR)) handleFieldKey(event);
  else handleShortcutKey(event);
});

for (const select of document.querySelectorAll(".filters select")) {
  select.addEventListener("change", () => select.form.requestSubmit());
}

for (const form of document.querySelectorAll("main form[method=post]")) {
  form.addEventListener("submit", handleSubmit);
}
addEventListener("pageshow", () => {
  for (const form of document.forms) delete form.dataset.submitted;
});

for (const button of document.querySelectorAll("[data-mark]")) {
  button.addEventListener("click", handleMarkButtonClick);
}

document.getElementById("editor")?.addEventListener("toggle", (event) => {
  if (event.target.open) focusAtEnd(event.target.querySelector("textarea"));
});

// After a refusal, typing replaces a mark, and continues any other text.
const refusedField = document.querySelector("[data-focus]");
if (refusedField) focusAtEnd(refusedField);
if (refusedField?.id === "mark") refusedField.select();
