// The table of students by cases. Only one page of rows exists at a time, however large the class.

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {string} [shortLabel] For the heading, which has little room.
 * @property {string} kind Its class in the style sheet.
 * @property {SortKey} sortKey
 * @property {(student: Student) => HTMLTableCellElement} cell
 * @property {(student: Student) => void} open
 */

const PAGE_ROWS = 50;
const heatmap = byId("heatmap", HTMLTableElement);

/**
 * @param {string} text
 * @param {Child[]} tags
 */
function clipped(text, ...tags) {
  return [element("span", { class: "clipped", title: text }, text), ...tags];
}

/** @type {Column} */
const idColumn = {
  label: isClass ? "Student" : "Program",
  kind: "who",
  sortKey: (student) => student.id,
  cell: (student) => element("th", { scope: "row", class: "who" }, ...clipped(student.id,
    student.late && element("span", { class: "tag" }, "late"),
    student.notes.length + student.warnings.length > 0 && element("span", { class: "tag" }, "note"))),
  open: openStudent,
};
/** @type {Column} */
const nameColumn = {
  label: "Name",
  kind: "name",
  sortKey: (student) => student.name || null,
  cell: (student) => element("td", { class: "name" }, ...clipped(student.name)),
  open: openStudent,
};
/** @type {Column} */
const scoreColumn = {
  label: "Score",
  kind: "total",
  sortKey: (student) => student.score,
  cell: (student) => element("td", { class: "total", title: scoreText(student) }, `${student.score ?? "?"}`),
  open: openStudent,
};
const studentColumns = [idColumn, ...(students.some((one) => one.name) ? [nameColumn] : []), scoreColumn];

/** @type {Map<Problem, Map<string, number>>} How many of a problem's cases share each last part of a name. */
const endingCounts = new Map(problems.map((problem) => {
  const counts = new Map();
  for (const { name } of problem.cases) counts.set(endingOf(name), (counts.get(endingOf(name)) ?? 0) + 1);
  return [problem, counts];
}));

/** @param {string} name */
function endingOf(name) {
  return name.slice(name.lastIndexOf("/") + 1);
}

/**
 * A case's name without its folders, unless only they tell it from another.
 * @param {string} name
 * @param {Problem} problem
 */
function distinctEnding(name, problem) {
  return endingCounts.get(problem)?.get(endingOf(name)) === 1 ? endingOf(name) : name;
}

/**
 * @param {number} problemIndex
 * @param {number} caseIndex
 * @returns {Column}
 */
function caseColumn(problemIndex, caseIndex) {
  const label = problems[problemIndex].cases[caseIndex].name;
  /** @param {Student} student */
  const verdictOf = (student) => {
    const outcome = student.entries[problemIndex].cases[caseIndex];
    return outcome === undefined ? null : gradeOf(outcome).verdict;
  };
  return {
    label,
    shortLabel: distinctEnding(label, problems[problemIndex]),
    kind: "case",
    // Failures first, and those of a kind together.
    sortKey: (student) => {
      const verdict = verdictOf(student);
      return verdict && `${verdict.isFailure ? "a" : "b"} ${verdict.code}`;
    },
    cell: (student) => {
      const verdict = verdictOf(student);
      if (!verdict) return element("td", {});
      const title = `${label}: ${verdict.meaning}`;
      return element("td", { "data-verdict": verdict.code, title, "aria-label": title }, symbolOf(verdict));
    },
    open: (student) => openCase(student, problemIndex, caseIndex),
  };
}

const problemColumns = problems.map((problem, index) => {
  /** @param {Student} student */
  const scoreOf = (student) => gradeOf(student.entries[index].outcome).score;
  /** @type {Column} */
  const points = {
    label: "Points",
    kind: "points",
    sortKey: scoreOf,
    cell: (student) => element("td", {}, `${scoreOf(student) ?? "?"}`),
    open: (student) => openStudent(student, [index]),
  };
  return [points, ...problem.cases.map((_, caseIndex) => caseColumn(index, caseIndex))];
});

const view = {
  filters: [...FILTERS],
  problemIndexes: [...problems.keys()],
  /** @type {Column[]} */
  columns: [],
  /** The students who match the filters, on all pages. */
  rows: students,
  page: 0,
  sortedBy: idColumn,
  isDescending: false,
};

function pageCount() {
  return Math.max(1, Math.ceil(view.rows.length / PAGE_ROWS));
}

/** @param {Column} column */
function columnHeading(column) {
  const cell = element("th", { scope: "col", class: column.kind, tabindex: "-1", title: `Sort by ${column.label}` },
    element("span", {}, column.shortLabel ?? column.label));
  if (column === view.sortedBy) cell.setAttribute("aria-sort", view.isDescending ? "descending" : "ascending");
  return cell;
}

/** @param {Student} student */
function studentRow(student) {
  const cells = view.columns.map((column) => column.cell(student));
  for (const cell of cells) cell.tabIndex = -1;
  return element("tr", {}, ...cells);
}

/** @param {number} page */
function drawPage(page) {
  view.page = page;
  const first = page * PAGE_ROWS;
  const shown = view.rows.slice(first, first + PAGE_ROWS);
  const titles = view.problemIndexes.map((index) =>
    element("th", { class: "problem", colspan: `${problemColumns[index].length}` },
      element("span", {}, problems[index].title)));
  heatmap.replaceChildren(
    element("thead", {},
      element("tr", {}, ...studentColumns.map((column) => element("td", { class: column.kind })), ...titles),
      element("tr", {}, ...view.columns.map(columnHeading))),
    element("tbody", {}, ...shown.map(studentRow)));
  cellAtCursor().tabIndex = 0;

  byId("shown", HTMLElement).textContent = shown.length === 0
    ? "No student matches."
    : `${first + 1}–${first + shown.length} of ${counted(view.rows.length, isClass ? "student" : "program")}`;
  for (const [id, lastPage] of Object.entries({ previous: 0, next: pageCount() - 1 })) {
    const button = byId(id, HTMLButtonElement);
    button.hidden = pageCount() === 1;
    // With the `disabled` attribute, the button would lose the focus.
    button.setAttribute("aria-disabled", `${page === lastPage}`);
  }
}

function chosenRows() {
  const filter = view.filters[byId("filter", HTMLSelectElement).selectedIndex];
  const matching = matchingStudents(byId("search", HTMLInputElement).value, filter, view.problemIndexes);
  return sortedStudents(matching, view.sortedBy.sortKey, view.isDescending);
}

/** Drawing is the slow part, and many keys leave the same students. */
function onSearch() {
  const rows = chosenRows();
  if (rows.length !== view.rows.length || rows.some((one, index) => one !== view.rows[index])) refreshHeatmap();
}

/** Reads the controls, and starts again from the first page. */
function refreshHeatmap() {
  const chosen = byId("problem", HTMLSelectElement).selectedIndex;
  view.problemIndexes = chosen > 0 ? [chosen - 1] : [...problems.keys()];
  view.columns = [...studentColumns, ...view.problemIndexes.flatMap((index) => problemColumns[index])];
  view.rows = chosenRows();
  cursor.row = Math.min(cursor.row, 0, view.rows.length - 1);
  cursor.column = Math.min(cursor.column, view.columns.length - 1);
  drawPage(0);
  byId("scroller", HTMLElement).scrollTop = 0;
}

/** @param {Column} column */
function sortBy(column) {
  view.isDescending = column === view.sortedBy && !view.isDescending;
  view.sortedBy = column;
  refreshHeatmap();
}

/**
 * Narrows the heat map to a group, which becomes the last choice under "Show".
 * @param {Student[]} who
 * @param {string} label
 * @param {number} problemIndex
 */
function showOnly(who, label, problemIndex) {
  const [members, select] = [new Set(who), byId("filter", HTMLSelectElement)];
  view.filters = [...FILTERS, { label, keeps: (student) => members.has(student) }];
  select.options[FILTERS.length] = new Option(label);
  select.selectedIndex = FILTERS.length;
  byId("search", HTMLInputElement).value = "";
  byId("problem", HTMLSelectElement).selectedIndex = problemIndex + 1;
  refreshHeatmap();
  rememberControls();
  select.focus();
  select.scrollIntoView();
}

function connectControls() {
  byId("legend", HTMLElement).append(...summary.verdicts.map((verdict) =>
    element("li", {}, badge(verdict, symbolOf(verdict)), `${verdict.meaning} (${verdict.code})`)));
  byId("filter", HTMLElement).append(...FILTERS.map(({ label }) => new Option(label)));
  byId("problem", HTMLElement).append(new Option("All"), ...problems.map(({ title }) => new Option(title)));
  byId("search", HTMLElement).addEventListener("input", onSearch);
  for (const id of ["filter", "problem"]) byId(id, HTMLElement).addEventListener("input", refreshHeatmap);
  for (const id of ["search-label", "filter-label"]) byId(id, HTMLElement).hidden = !isClass;
}
