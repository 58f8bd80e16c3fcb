"use strict";
// The editable grid. `rows` is the model, and only one page of it is in the document.

const ROWS_PER_PAGE = 100;
const MIN_ROW_COUNT = 5;
const FIRST_ROW_NUMBER = 2; // the header is row 1, as in Excel
const MAX_LISTED_ROWS = 20;
const LONG_COLUMN_PATTERN = /^(source|reference|keywords)/;

const getElement = (id) => document.getElementById(id);
const grid = getElement("grid");
const config = JSON.parse(grid.dataset.config);
const body = grid.querySelector("tbody");

let rows = []; // each has `cells` by column name, and perhaps `problems` and `warnings`
let columnNames = [];
let revision = null;
let pageIndex = 0;
let isDirty = false;
let undoRows = null; // before the latest paste, import or deletion

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const createRow = (cells = {}) => ({ cells });
const isFilled = (row) => Object.values(row.cells).some((text) => text.trim());
const findColumn = (name) => config.columns.find((column) => column.name === name);

function createNotice(messages, kind = "") {
  const paragraphs = messages.map((message) => createElement("p", {}, message));
  return createElement("div", { className: `notice ${kind}` }, ...paragraphs);
}

function showMessages(...notices) {
  getElement("grid-messages").replaceChildren(...notices.filter((notice) => notice.firstChild));
}

function setDirty(value) {
  isDirty = value;
  getElement("grid-status").textContent = value ? config.text.unsaved : "";
}

function selectColumnNames() {
  const filled = new Set(rows.flatMap(({ cells }) => Object.keys(cells).filter((name) => cells[name])));
  const further = config.furtherColumns.filter((name) => getElement("more-columns").checked || filled.has(name));
  return [...new Set([...config.basicColumns, ...further, ...filled])];
}

function renderRow(row, rowIndex) {
  const cells = columnNames.map((name) => {
    const header = findColumn(name)?.header ?? name;
    const input = createElement("textarea", { rows: 1, value: row.cells[name] ?? "", spellcheck: false });
    Object.assign(input.dataset, { row: rowIndex, column: name });
    input.ariaLabel = `${header} ${rowIndex + FIRST_ROW_NUMBER}`;
    return createElement("td", { className: LONG_COLUMN_PATTERN.test(name) ? "long" : "" }, input);
  });
  const createButton = (text, title, change) =>
    createElement("button", { title, ariaLabel: title, tabIndex: -1, onclick: () => changeRows(change) }, text);
  const buttons = [
    createButton("+", config.text.insert, () => rows.splice(rowIndex + 1, 0, createRow())),
    createButton("×", config.text.delete, () => rows.splice(rowIndex, 1)),
  ];
  const number = createElement("td", {}, rowIndex + FIRST_ROW_NUMBER);
  const className = row.problems ? "invalid" : "";
  const notices = [row.problems && createNotice(row.problems, "bad"), row.warnings && createNotice(row.warnings)];
  return [
    createElement("tr", { className }, number, ...cells, createElement("td", {}, ...buttons)),
    ...notices.filter(Boolean).map((notice) =>
      createElement("tr", {}, createElement("td", { colSpan: cells.length + 1 }, notice))),
  ];
}

function renderGrid() {
  while (rows.length < MIN_ROW_COUNT) rows.push(createRow());
  const pageCount = Math.ceil(rows.length / ROWS_PER_PAGE);
  pageIndex = Math.max(0, Math.min(pageIndex, pageCount - 1));
  columnNames = selectColumnNames();
  const headers = columnNames.map((name) =>
    createElement("th", { title: findColumn(name)?.description ?? "" }, findColumn(name)?.header ?? name));
  grid.querySelector("thead").replaceChildren(createElement("tr", {}, createElement("th"), ...headers));
  const start = pageIndex * ROWS_PER_PAGE;
  body.replaceChildren(...rows.slice(start, start + ROWS_PER_PAGE).flatMap((row, offset) => renderRow(row, start + offset)));
  getElement("pager").hidden = pageCount === 1;
  getElement("page-number").textContent = `${pageIndex + 1} / ${pageCount}`;
  getElement("undo").hidden = !undoRows;
}

function focusCell(rowIndex, name = columnNames[0]) {
  pageIndex = Math.floor(rowIndex / ROWS_PER_PAGE);
  renderGrid();
  body.querySelectorAll(`[data-row="${rowIndex}"]`)[Math.max(columnNames.indexOf(name), 0)]?.focus();
}

function changeRows(change) {
  undoRows = structuredClone(rows);
  change();
  setDirty(true);
  renderGrid();
}

// Excel separates cells with tabs, and quotes one that has a tab or a line break.
function parseClipboard(text) {
  const records = [[]];
  const cellPattern = /(?:"(?=(?:[^"]|"")*[\t\n])((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/gy;
  const lines = text.replace(/\r\n?/g, "\n").replace(/\n?$/, "\n");
  for (const [, quoted, plain, separator] of lines.matchAll(cellPattern)) {
    const isEscaped = quoted !== undefined && /[\t\n]/.test(quoted);
    records.at(-1).push(plain ?? (isEscaped ? quoted.replaceAll('""', '"') : `"${quoted}"`));
    if (separator === "\n") records.push([]);
  }
  return records.slice(0, -1);
}

// Returns the column of each pasted cell, if the first pasted row is a header.
function parseHeader(cells) {
  const findName = (text) =>
    config.columns.find((column) => column.aliases.includes(text.trim().toLowerCase()))?.name;
  const knownCount = new Set(cells.map(findName).filter(Boolean)).size;
  const isHeader = knownCount >= Math.min(2, cells.length) && cells.length <= 2 * knownCount + 4;
  return isHeader ? cells.map((text) => findName(text) ?? text.trim()) : null;
}

function pasteCells(event) {
  const text = event.clipboardData.getData("text/plain");
  const records = parseClipboard(text);
  const { row, column } = event.target.dataset;
  // A text with line breaks that is not from a spreadsheet belongs in one long cell.
  const isFromSheet = text.includes("\t") || /<table/i.test(event.clipboardData.getData("text/html"));
  if (!column || !(isFromSheet || (records.length > 1 && !LONG_COLUMN_PATTERN.test(column)))) return;
  event.preventDefault();
  const header = parseHeader(records[0]);
  const names = header ?? [...new Set([...columnNames, ...config.furtherColumns])].slice(columnNames.indexOf(column));
  changeRows(() => records.slice(header ? 1 : 0).forEach((cells, offset) => {
    const target = (rows[Number(row) + offset] ??= createRow());
    cells.forEach((cell, index) => (target.cells[names[index] || `#${index + 1}`] = cell));
  }));
  focusCell(Number(row), column);
}

async function sendRequest(url, options) {
  try {
    const reply = await (await fetch(url, options)).json();
    if (reply.errors) showMessages(createNotice(reply.errors, "bad"));
    return reply;
  } catch {
    showMessages(createNotice([config.text.offline], "bad"));
    return { errors: [] };
  }
}

// Shows the server's findings, whose indices are those of `checkedRows`. Returns whether it is valid.
function showFindings({ problems, warnings, notes }, checkedRows, importNotes = []) {
  for (const row of rows) row.problems = row.warnings = undefined;
  checkedRows.forEach((row, index) => Object.assign(row, { problems: problems[index], warnings: warnings[index] }));
  const invalidIndices = rows.flatMap((row, index) => (row.problems ? [index] : []));
  const summary = createNotice(invalidIndices.length ? [config.text.problems] : [], "bad");
  summary.firstChild?.append(...invalidIndices.slice(0, MAX_LISTED_ROWS).map((index) =>
    createElement("button", { onclick: () => focusCell(index) }, index + FIRST_ROW_NUMBER)));
  const general = [...importNotes, ...notes, ...(warnings.table ?? [])];
  showMessages(summary, createNotice(problems.table ?? [], "bad"), createNotice(general));
  if (invalidIndices.length) pageIndex = Math.floor(invalidIndices[0] / ROWS_PER_PAGE);
  renderGrid();
  return !Object.keys(problems).length;
}

async function loadRows() {
  const reply = await sendRequest(config.rowsUrl);
  revision = reply.revision ?? null;
  rows = (reply.rows ?? []).map((cells) => createRow(cells));
  if (reply.errors) renderGrid();
  else showFindings(reply, [...rows]);
}

// The grid is inert meanwhile, so that nothing is typed that the reply does not cover.
async function saveRows(importNotes = []) {
  if (grid.inert) return false;
  const filledRows = rows.filter(isFilled);
  grid.inert = true;
  const reply = await sendRequest(config.rowsUrl, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ revision, rows: filledRows.map((row) => row.cells) }),
  });
  grid.inert = false;
  revision = reply.revision ?? revision;
  if (reply.errors) return false;
  rows = filledRows.length ? filledRows : reply.rows.map((cells) => createRow(cells));
  setDirty(false);
  getElement("grid-status").textContent = config.text.saved;
  return showFindings(reply, [...rows], importNotes);
}

async function saveAndContinue() {
  const isValid = isDirty ? await saveRows() : !rows.some((row) => row.problems);
  if (config.needsRows && !rows.some(isFilled)) showMessages(createNotice([config.text.empty], "bad"));
  else if (isValid) location.assign(config.nextUrl);
}

async function importFile({ target }) {
  const [file] = target.files;
  if (!file) return;
  const form = new FormData();
  form.append("file", file);
  target.value = ""; // so that the same file can be chosen again
  if (file.size > config.maxUploadBytes) {
    showMessages(createNotice([config.text.tooLarge], "bad"));
    return;
  }
  const reply = await sendRequest(config.importUrl, { method: "POST", body: form });
  if (reply.errors || (rows.some(isFilled) && !confirm(config.text.replace))) return;
  changeRows(() => (rows = reply.rows.map((cells) => createRow(cells))));
  await saveRows(reply.notes);
}

body.addEventListener("input", ({ target }) => {
  rows[target.dataset.row].cells[target.dataset.column] = target.value;
  undoRows = null; // undoing would discard this text
  getElement("undo").hidden = true;
  setDirty(true);
});
body.addEventListener("paste", pasteCells);
body.addEventListener("keydown", (event) => {
  const { row, column } = event.target.dataset;
  if (!column || event.key !== "Enter" || event.isComposing || event.shiftKey || event.altKey) return;
  event.preventDefault();
  rows[Number(row) + 1] ??= createRow();
  focusCell(Number(row) + 1, column);
});
getElement("add-row").onclick = () => focusCell(rows.push(createRow()) - 1);
getElement("undo").onclick = () => changeRows(((previousRows) => () => (rows = previousRows))(undoRows));
getElement("more-columns").onchange = renderGrid;
getElement("previous-page").onclick = () => renderGrid(pageIndex--);
getElement("next-page").onclick = () => renderGrid(pageIndex++);
getElement("import").onchange = importFile;
getElement("save").onclick = () => saveRows();
getElement("save-and-continue").onclick = saveAndContinue;
addEventListener("beforeunload", (event) => isDirty && event.preventDefault());
loadRows();
