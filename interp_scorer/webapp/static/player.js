// Plays a response and draws its waveform, with its pauses and the spans excluded from scoring.
"use strict";

const SKIP_SECONDS = 2;
const SAMPLE_RATE = 16000;
const MIN_LABELED_PAUSE_PIXELS = 20;
const COLORS = {
  pause: "#f6dd9b",
  pauseLabel: "#855300",
  excluded: "#c8ced7",
  played: "#1f3a5f",
  unplayed: "#6f9bd6",
  playhead: "#b3261e",
};

const canvas = document.getElementById("wave");
const audioElement = document.getElementById("audio");
const timeDisplay = document.getElementById("clock");
const timeline = JSON.parse(canvas.dataset.timeline); // see build_timeline in playback.py

let audioBuffer = null;
let offsetSeconds = timeline.start; // where audioBuffer starts in the original recording
let peaks = []; // the largest amplitude in each pixel column

async function loadAudio(url, startSeconds) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  const blob = await response.blob();
  const audioContext = new OfflineAudioContext(1, 1, SAMPLE_RATE);
  audioBuffer = await audioContext.decodeAudioData(await blob.arrayBuffer());
  offsetSeconds = startSeconds;
  audioElement.src = URL.createObjectURL(blob);
  resizeWaveform();
}

function showError(error) {
  const notice = document.getElementById("unplayable");
  notice.querySelector("span").textContent = error.message;
  notice.hidden = false;
  document.getElementById("player").hidden = true;
}

function resizeWaveform() {
  if (!audioBuffer) return;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  peaks = new Float32Array(canvas.width);
  for (let channel = 0; channel < audioBuffer.numberOfChannels; channel++) {
    audioBuffer.getChannelData(channel).forEach((sample, index) => {
      const x = Math.floor((index / audioBuffer.length) * peaks.length);
      peaks[x] = Math.max(peaks[x], Math.abs(sample));
    });
  }
  drawWaveform();
}

// Returns m:ss.s.
function formatTime(seconds) {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

// Returns the x coordinate of a time in the original recording.
function convertToX(seconds) {
  return ((seconds - offsetSeconds) / audioBuffer.duration) * canvas.width;
}

function fillSpans(context, color, spans) {
  context.fillStyle = color;
  for (const [start, end] of spans) {
    context.fillRect(convertToX(start), 0, convertToX(end) - convertToX(start), canvas.height);
  }
}

function drawPauseLabels(context) {
  context.fillStyle = COLORS.pauseLabel;
  context.font = `${11 * devicePixelRatio}px system-ui`;
  context.textAlign = "center";
  for (const [start, end, duration] of timeline.pauses) {
    if (convertToX(end) - convertToX(start) > MIN_LABELED_PAUSE_PIXELS * devicePixelRatio) {
      context.fillText(duration.toFixed(1), convertToX((start + end) / 2), 14 * devicePixelRatio);
    }
  }
}

function drawWaveform() {
  const { width, height } = canvas;
  const context = canvas.getContext("2d");
  const currentSeconds = offsetSeconds + audioElement.currentTime;
  const endSeconds = offsetSeconds + audioBuffer.duration;
  const playheadX = convertToX(currentSeconds);
  context.clearRect(0, 0, width, height);
  fillSpans(context, COLORS.pause, timeline.pauses);
  fillSpans(context, COLORS.excluded, [
    ...timeline.excludedSpans,
    [offsetSeconds, timeline.start],
    [timeline.end ?? endSeconds, endSeconds],
  ]);
  peaks.forEach((peak, x) => {
    const barHeight = Math.max(peak * height * 0.8, 1);
    context.fillStyle = x < playheadX ? COLORS.played : COLORS.unplayed;
    context.fillRect(x, (height - barHeight) / 2, 1, barHeight);
  });
  drawPauseLabels(context);
  context.fillStyle = COLORS.playhead;
  context.fillRect(playheadX, 0, 2 * devicePixelRatio, height);
  timeDisplay.textContent = `${formatTime(currentSeconds)} / ${formatTime(endSeconds)}`;
}

// Redraws the player, and schedules itself for each animation frame during playback.
function updatePlayer() {
  if (audioBuffer) drawWaveform();
  const playIcon = document.getElementById("play").firstElementChild;
  playIcon.textContent = audioElement.paused ? "▶\ufe0e" : "❚❚";
  if (!audioElement.paused) requestAnimationFrame(updatePlayer);
}

function startPlayback() {
  if (!audioBuffer) return;
  audioElement.play().catch((error) => {
    if (error.name !== "AbortError") showError(error); // a pause or another source interrupted it
  });
}

function addClickListener(elementId, listener) {
  document.getElementById(elementId)?.addEventListener("click", listener);
}

const initialLoad = loadAudio(canvas.dataset.audio, timeline.start).catch(showError);
addClickListener("play", async () => {
  await initialLoad;
  if (audioElement.paused) startPlayback();
  else audioElement.pause();
});
addClickListener("back", () => (audioElement.currentTime -= SKIP_SECONDS));
addClickListener("forward", () => (audioElement.currentTime += SKIP_SECONDS));
let contextLoad = null;
addClickListener("around", async (event) => {
  event.currentTarget.blur(); // so that Space pauses, rather than repeats this button
  await initialLoad; // which would otherwise replace the longer audio
  contextLoad ??= loadAudio(`${canvas.dataset.audio}?around`, timeline.contextStart).catch(showError);
  await contextLoad;
  audioElement.currentTime = 0;
  startPlayback();
});
addClickListener("wave", (event) => {
  if (!audioBuffer) return;
  audioElement.currentTime = (event.offsetX / canvas.clientWidth) * audioBuffer.duration;
  startPlayback();
});
for (const eventName of ["play", "pause", "seeked"]) {
  audioElement.addEventListener(eventName, updatePlayer);
}
addEventListener("resize", resizeWaveform);
