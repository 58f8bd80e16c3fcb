// Edits one response's cut. The overview shows the whole recording, and the detail a part of it.
// Every time is in seconds of the recording.
"use strict";

const CONTEXT_SECONDS = 15;
const MIN_VIEW_SECONDS = 5;
const MAX_PREVIEW_SECONDS = 180;
const HANDLE_HIT_PIXELS = 10;
const MIN_DRAG_PIXELS = 6;
const LABEL_PIXELS = 18;
const MIN_TICK_PIXELS = 80;
const TICK_SECONDS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800];
const COLORS = {
  neighbor: "#dde2e9",
  selection: "#2563b833",
  wave: "#5b86c4",
  label: "#1c2533",
  tick: "#5b6675",
  handle: "#1f3a5f",
  playhead: "#b3261e",
};

const form = document.getElementById("cut-editor");
const overviewCanvas = document.getElementById("overview");
const detailCanvas = document.getElementById("detail");
const audioElement = document.getElementById("audio");
const limits = JSON.parse(form.dataset.limits);
const isReadOnly = form.querySelector("fieldset").disabled;
const spans = [...document.querySelectorAll("#spans tr")].map((row) => ({
  label: row.dataset.item,
  start: Number(row.dataset.start),
  end: Number(row.dataset.end || Infinity),
  isCurrent: row.hasAttribute("aria-current"),
}));
const neighbors = spans.filter((span) => !span.isCurrent);
const selection = { ...spans.find((span) => span.isCurrent) };
const view = { start: 0, end: 1 };

let peaks = new Uint8Array();
let durationSeconds = 0;
let audioOffsetSeconds = null; // where the loaded audio starts
let playRequestNumber = 0;

function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

// Returns m:ss.ss.
function formatTime(seconds) {
  const hundredths = Math.round(seconds * 100);
  const secondsText = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
  return `${Math.floor(hundredths / 6000)}:${secondsText}`;
}

// Returns NaN for a form that only the server reads, such as 1分30秒.
function parseTime(text) {
  const parts = text.normalize("NFKC").replace("。", ".").split(":");
  return parts.reduce((seconds, part) => 60 * seconds + (part.trim() ? Number(part) : NaN), 0);
}

function getPlayheadSeconds() {
  return audioOffsetSeconds === null ? null : audioOffsetSeconds + audioElement.currentTime;
}

// Returns the context, whose unit is a CSS pixel, and a function from seconds to x.
function prepareCanvas(canvas, range) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "600 12px system-ui";
  const convertToX = (seconds) => ((seconds - range.start) / (range.end - range.start)) * width;
  return { context, width, height, range, convertToX };
}

function drawSpan({ context, width, height, convertToX }, span, color) {
  const left = Math.max(convertToX(span.start), 0);
  const right = Math.min(convertToX(span.end), width);
  if (right <= left) return;
  context.fillStyle = color;
  context.fillRect(left, 0, Math.max(right - left - 1, 1), height);
  context.fillStyle = COLORS.label;
  if (context.measureText(span.label).width < right - left) {
    context.textAlign = "center";
    context.fillText(span.label, (left + right) / 2, 13);
  }
}

function drawPeaks({ context, width, range }, top, height) {
  const peaksPerPixel = ((range.end - range.start) * limits.peaksPerSecond) / width;
  context.fillStyle = COLORS.wave;
  for (let x = 0; x < width; x++) {
    const first = range.start * limits.peaksPerSecond + x * peaksPerPixel;
    const peak = Math.max(0, ...peaks.subarray(first, Math.ceil(first + peaksPerPixel)));
    const barHeight = Math.max((peak / 255) * height, 1);
    context.fillRect(x, top + (height - barHeight) / 2, 1, barHeight);
  }
}

function drawRecording(surface, bottomPixels) {
  for (const span of neighbors) drawSpan(surface, span, COLORS.neighbor);
  drawSpan(surface, selection, COLORS.selection);
  drawPeaks(surface, LABEL_PIXELS, surface.height - LABEL_PIXELS - bottomPixels);
  if (audioOffsetSeconds === null) return;
  surface.context.fillStyle = COLORS.playhead;
  surface.context.fillRect(surface.convertToX(getPlayheadSeconds()), 0, 2, surface.height);
}

function drawTicks({ context, height, convertToX }) {
  const isWideEnough = (seconds) => convertToX(seconds) - convertToX(0) >= MIN_TICK_PIXELS;
  const step = TICK_SECONDS.find(isWideEnough) ?? 3600;
  context.fillStyle = COLORS.tick;
  context.font = "11px system-ui";
  context.textAlign = "left";
  for (let seconds = Math.ceil(view.start / step) * step; seconds < view.end; seconds += step) {
    context.fillRect(convertToX(seconds), height - 12, 1, 12);
    context.fillText(formatTime(seconds).slice(0, -3), convertToX(seconds) + 4, height - 3);
  }
}

function drawHandles({ context, height, convertToX }) {
  context.fillStyle = COLORS.handle;
  for (const x of [convertToX(selection.start), convertToX(selection.end)]) {
    context.fillRect(x - 1, 0, 2, height);
    context.beginPath();
    context.roundRect(x - 5, height / 2 - 16, 10, 32, 4);
    context.fill();
  }
}

function drawEditor() {
  if (!durationSeconds) return;
  const overview = prepareCanvas(overviewCanvas, { start: 0, end: durationSeconds });
  drawRecording(overview, 3);
  const [left, right] = [view.start, view.end].map(overview.convertToX);
  overview.context.strokeStyle = COLORS.handle;
  overview.context.lineWidth = 2;
  overview.context.strokeRect(left + 1, 1, Math.max(right - left - 2, 2), overview.height - 2);

  const detail = prepareCanvas(detailCanvas, view);
  drawRecording(detail, LABEL_PIXELS);
  drawTicks(detail);
  if (!isReadOnly) drawHandles(detail);
  const times = [getPlayheadSeconds() ?? selection.start, durationSeconds];
  document.getElementById("clock").textContent = times.map(formatTime).join(" / ");
}

function drawDuringPlayback() {
  drawEditor();
  if (!audioElement.paused) requestAnimationFrame(drawDuringPlayback);
}

function setView(centerSeconds, lengthSeconds = view.end - view.start) {
  const length = Math.min(Math.max(lengthSeconds, MIN_VIEW_SECONDS), durationSeconds);
  view.start = clamp(centerSeconds - length / 2, 0, durationSeconds - length);
  view.end = view.start + length;
  drawEditor();
}

function showSelection() {
  const { start, end } = selection;
  setView((start + end) / 2, end - start + 2 * CONTEXT_SECONDS);
}

// See are_overlapping in data/cuts.py.
function isOverlapping(span) {
  const sharedSeconds = Math.min(span.end, selection.end) - Math.max(span.start, selection.start);
  const minSeconds = Math.min(span.end - span.start, selection.end - selection.start);
  return sharedSeconds > Math.min(limits.maxOverlapSeconds, minSeconds / 2);
}

function showOverlaps() {
  const labels = neighbors.filter(isOverlapping).map((span) => span.label);
  const notice = document.getElementById("overlap");
  notice.querySelector("strong").textContent = labels.join(", ");
  notice.hidden = !labels.length;
}

function setSelection(firstSeconds, secondSeconds) {
  if (isReadOnly || !durationSeconds) return;
  const times = [firstSeconds, secondSeconds].map((seconds) => clamp(seconds, 0, durationSeconds));
  Object.assign(selection, { start: Math.min(...times), end: Math.max(...times) });
  for (const edge of ["start", "end"]) form.elements[edge].value = formatTime(selection[edge]);
  showOverlaps();
  drawEditor();
}

// If the edge passes the other one, the cut keeps its length.
function setEdge(edge, seconds) {
  const { start, end } = selection;
  if (edge === "start") setSelection(seconds, seconds < end ? end : seconds + end - start);
  else setSelection(seconds > start ? start : seconds - end + start, seconds);
}

function readFields() {
  const [start, end] = ["start", "end"].map((edge) => parseTime(form.elements[edge].value));
  if (!(start >= 0 && start < end && start < durationSeconds)) return;
  Object.assign(selection, { start, end: Math.min(end, durationSeconds) });
  showOverlaps();
  if (start < view.start || selection.end > view.end) showSelection();
  else drawEditor();
}

function showError(error) {
  const notice = document.getElementById("unplayable");
  notice.querySelector("span").textContent = error.message;
  notice.hidden = false;
}

async function fetchOrThrow(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function playSpan(start, end) {
  if (!(start < end)) return;
  const requestNumber = ++playRequestNumber;
  try {
    const response = await fetchOrThrow(`${form.dataset.audio}?start=${start}&end=${end}`);
    const blob = await response.blob();
    if (requestNumber !== playRequestNumber) return;
    URL.revokeObjectURL(audioElement.src);
    audioElement.src = URL.createObjectURL(blob);
    audioOffsetSeconds = start;
    await audioElement.play();
  } catch (error) {
    if (error.name !== "AbortError") showError(error); // a later request interrupted this one
  }
}

function playFrom(seconds) {
  playSpan(seconds, Math.min(view.end, seconds + MAX_PREVIEW_SECONDS));
}

function getPointerFraction(event) {
  const { left, width } = event.currentTarget.getBoundingClientRect();
  return clamp((event.clientX - left) / width, 0, 1);
}

function getPointerSeconds(event) {
  return view.start + getPointerFraction(event) * (view.end - view.start);
}

// Returns the name of the edge whose handle is under the pointer, or undefined.
function findHandle(event) {
  const getDistance = (edge) => Math.abs(selection[edge] - getPointerSeconds(event));
  const edge = getDistance("start") < getDistance("end") ? "start" : "end";
  const maxSeconds = (HANDLE_HIT_PIXELS / detailCanvas.clientWidth) * (view.end - view.start);
  return !isReadOnly && getDistance(edge) <= maxSeconds ? edge : undefined;
}

function addDetailListeners() {
  let drag = null; // anchorSeconds is the edge that stays where it is
  detailCanvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const otherEdge = { start: "end", end: "start" }[findHandle(event)];
    const anchorSeconds = selection[otherEdge] ?? getPointerSeconds(event);
    drag = { anchorSeconds, firstX: event.clientX, isActive: false, isHandle: Boolean(otherEdge) };
    detailCanvas.setPointerCapture(event.pointerId);
  });
  detailCanvas.addEventListener("pointermove", (event) => {
    detailCanvas.style.cursor = findHandle(event) ? "ew-resize" : "";
    if (!drag) return;
    drag.isActive ||= drag.isHandle || Math.abs(event.clientX - drag.firstX) >= MIN_DRAG_PIXELS;
    if (drag.isActive) setSelection(drag.anchorSeconds, getPointerSeconds(event));
  });
  detailCanvas.addEventListener("pointerup", (event) => {
    if (drag && !drag.isActive) playFrom(getPointerSeconds(event));
  });
  detailCanvas.addEventListener("lostpointercapture", () => (drag = null));
}

function addOverviewListeners() {
  for (const eventName of ["pointerdown", "pointermove"]) {
    overviewCanvas.addEventListener(eventName, (event) => {
      if (event.buttons === 1) setView(getPointerFraction(event) * durationSeconds);
    });
  }
}

function handleButtonClick(button) {
  const { edge, step, pan, zoom } = button.dataset;
  const [center, length] = [(view.start + view.end) / 2, view.end - view.start];
  if (edge && step) setEdge(edge, selection[edge] + Number(step));
  else if (edge) setEdge(edge, getPlayheadSeconds() ?? selection[edge]);
  else if (pan) setView(center + length * pan);
  else if (zoom) setView(center, length * zoom);
  else if (button.id === "play-view") playFrom(view.start);
  else if (!audioElement.paused) audioElement.pause();
  else playSpan(selection.start, Math.min(selection.end, selection.start + limits.maxSeconds));
  button.blur(); // so that Space plays, rather than repeats this button
}

async function loadRecording() {
  const response = await fetchOrThrow(form.dataset.peaks);
  peaks = new Uint8Array(await response.arrayBuffer());
  durationSeconds = Number(response.headers.get("X-Duration-Seconds"));
  selection.end = Math.min(selection.end, durationSeconds);
  form.elements.end.value ||= formatTime(selection.end);
  showSelection();
  readFields();
  addDetailListeners();
  addOverviewListeners();
}

const initialLoad = loadRecording()
  .catch(showError)
  .finally(() => (document.getElementById("loading").hidden = true));
for (const button of form.querySelectorAll("button[type=button]")) {
  button.addEventListener("click", () => initialLoad.then(() => handleButtonClick(button)));
}
form.addEventListener("input", readFields);
audioElement.addEventListener("play", drawDuringPlayback);
addEventListener("resize", drawEditor);
