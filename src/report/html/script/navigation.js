// Moving through the heat map. It is one stop for Tab, and the arrow keys move within it.

const HEADING_ROW = -1;

/** `row` counts through all the pages. */
const cursor = { row: 0, column: 0 };

function cellAtCursor() {
  const row = cursor.row === HEADING_ROW ? heatmap.rows[1] : heatmap.tBodies[0].rows[cursor.row % PAGE_ROWS];
  return row.cells[cursor.column];
}

/**
 * Stops at the edges, and turns the page if it must.
 * @param {number} row
 * @param {number} column
 */
function placeCursor(row, column) {
  cellAtCursor().tabIndex = -1;
  cursor.row = Math.max(HEADING_ROW, Math.min(row, view.rows.length - 1));
  cursor.column = Math.max(0, Math.min(column, view.columns.length - 1));
  const page = cursor.row === HEADING_ROW ? view.page : Math.floor(cursor.row / PAGE_ROWS);
  if (page !== view.page) drawPage(page);
  cellAtCursor().tabIndex = 0;
}

function focusCursor() {
  const cell = cellAtCursor();
  cell.focus({ preventScroll: true });
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function activateCursor() {
  const column = view.columns[cursor.column];
  if (cursor.row === HEADING_ROW) {
    sortBy(column);
    cellAtCursor().focus({ preventScroll: true });
  } else {
    column.open(view.rows[cursor.row]);
  }
}

/**
 * @param {KeyboardEvent} event
 * @returns {[row: number, column: number] | null}
 */
function destination({ key, ctrlKey }) {
  const { row, column } = cursor;
  switch (key) {
    case "ArrowLeft": return [row, column - 1];
    case "ArrowRight": return [row, column + 1];
    case "ArrowUp": return [row - 1, column];
    case "ArrowDown": return [row === HEADING_ROW ? view.page * PAGE_ROWS : row + 1, column];
    case "PageUp": return [Math.max(0, row - PAGE_ROWS), column];
    case "PageDown": return [row + PAGE_ROWS, column];
    case "Home": return [ctrlKey ? HEADING_ROW : row, 0];
    case "End": return [ctrlKey ? Infinity : row, Infinity];
    default: return null;
  }
}

/** @param {KeyboardEvent} event */
function onHeatmapKey(event) {
  if (event.altKey || event.metaKey) return;
  const target = destination(event);
  if (target) {
    placeCursor(...target);
    focusCursor();
  } else if (event.key === "Enter" || event.key === " ") {
    activateCursor();
  } else {
    return;
  }
  event.preventDefault();
}

/** @param {MouseEvent} event */
function onHeatmapClick({ target }) {
  const cell = target instanceof Element && target.closest("[tabindex]");
  if (!(cell instanceof HTMLTableCellElement && cell.parentElement instanceof HTMLTableRowElement)) return;
  const row = cell.closest("thead") ? HEADING_ROW : view.page * PAGE_ROWS + cell.parentElement.sectionRowIndex;
  placeCursor(row, cell.cellIndex);
  activateCursor();
}

/** @param {number} step */
function turnPage(step) {
  const page = view.page + step;
  if (page < 0 || page >= pageCount()) return;
  placeCursor(page * PAGE_ROWS, cursor.column);
  byId("scroller", HTMLElement).scrollTop = 0;
}

/** @param {KeyboardEvent} event */
function onSearchShortcut(event) {
  const search = byId("search", HTMLInputElement);
  if (event.key !== "/" || event.target === search || byId("dialog", HTMLDialogElement).open) return;
  event.preventDefault();
  search.focus();
  search.select();
}

function connectNavigation() {
  heatmap.addEventListener("keydown", onHeatmapKey);
  heatmap.addEventListener("click", onHeatmapClick);
  byId("previous", HTMLElement).addEventListener("click", () => turnPage(-1));
  byId("next", HTMLElement).addEventListener("click", () => turnPage(1));
  byId("skip", HTMLElement).addEventListener("click", focusCursor);
  if (isClass) document.addEventListener("keydown", onSearchShortcut);
}
