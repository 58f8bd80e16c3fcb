"use strict";
// Loads the slow parts of a page, follows a job's progress, and checks a file before its upload.

const POLL_INTERVAL_MS = 500;

async function fetchFragment(url) {
  const response = await fetch(url).catch(() => null);
  document.getElementById("offline").hidden = Boolean(response?.ok);
  return response?.ok ? response : null;
}

async function loadFragment(element) {
  const response = await fetchFragment(element.dataset.fragment);
  element.innerHTML = response ? await response.text() : "";
}

async function pollProgress(element) {
  const response = await fetchFragment(element.dataset.progress);
  if (response?.status === 204) {
    location.replace(element.dataset.jobPage + location.search); // reloading could submit a form again
    return;
  }
  if (response) element.innerHTML = await response.text();
  setTimeout(pollProgress, POLL_INTERVAL_MS, element);
}

function showChosenFile(input) {
  const [file] = input.files;
  const isTooLarge = file?.size > input.dataset.maxBytes;
  if (isTooLarge) input.value = "";
  input.form.querySelector(".file-name").textContent = isTooLarge ? input.dataset.tooLarge : file?.name;
}

function startRequestedDownload() {
  const link = document.getElementById("download");
  if (!link || !new URLSearchParams(location.search).has("download")) return;
  history.replaceState(null, "", location.pathname); // so that a reload does not download again
  link.click();
}

// A download may cancel the page's requests, so it starts after them.
Promise.all([...document.querySelectorAll("[data-fragment]")].map(loadFragment)).then(startRequestedDownload);
document.querySelectorAll("[data-progress]").forEach(pollProgress);
for (const input of document.querySelectorAll("input[data-max-bytes]")) {
  input.addEventListener("change", () => showChosenFile(input));
}
// Enter would otherwise press the form's first button, which leaves the page.
for (const button of document.querySelectorAll("[data-default]")) {
  button.form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    button.click();
  });
}
