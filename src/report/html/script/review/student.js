// The student who is being marked: their files, results and score, and what went wrong in saving.

const desk = { index: 0 };

function shownStudent() {
  return students[desk.index];
}

/**
 * Whether a person still has something to do, counting what is typed but not yet saved.
 * @param {Student} student
 */
function isUnmarked(student) {
  const typed = session.edits.filter((edit) => edit.student === student);
  const unmarked = student.unmarked.filter((name) => !typed.some(({ field, text }) => field.column === name && text.trim()));
  return needsAPerson({ ...student, unmarked }, [...problems.keys()])
    || savedFor(student).hasChanged || typed.some(({ fault }) => fault);
}

/** @param {number} index */
function showStudent(index) {
  void sendEdits();
  desk.index = index;
  session.lastSave = "";
  const student = shownStudent();
  history.replaceState(null, "", `#${encodeURIComponent(student.id)}`);
  byId("who", HTMLElement).textContent = fullName(student);
  byId("students", HTMLSelectElement).selectedIndex = index;
  const files = sourceFiles(student);
  byId("code", HTMLElement).replaceChildren(...(files.length > 0 ? files : [quiet("The results hold no files of this student.")]));
  const failures = byId("failures", HTMLElement);
  failures.replaceChildren(...problems.map((_, problemIndex) => entryDetails(student, problemIndex)));
  failures.querySelector("details")?.toggleAttribute("open", true);
  drawMarks();
  const more = byId("more", HTMLDetailsElement);
  more.open = [...more.querySelectorAll("input")].some((input) => input.value)
    || needsAPerson({ ...student, unmarked: [] }, [...problems.keys()]);
  window.scrollTo(0, 0);
}

function drawMarks() {
  const student = shownStudent();
  drawFields();
  drawEarlierComments();
  drawIfChanged("standing", [...markDetails(student), savedFor(student).hasChanged && confirmButton(student)]);
  drawSaveStatus();
  const left = students.filter(isUnmarked).length;
  byId("progress", HTMLElement).textContent = left > 0 ? `${left} of ${students.length} to mark` : "Everybody has a score";
  [...byId("students", HTMLSelectElement).options].forEach((option, index) => {
    const text = `${fullName(students[index])} (${students[index].score ?? "?"})`;
    if (option.textContent !== text) option.textContent = text;
  });
}

/**
 * @param {string} label
 * @param {() => void} act
 */
function actionButton(label, act) {
  const button = element("button", { type: "button" }, label);
  button.addEventListener("click", () => {
    act();
    void sendEdits();
    drawMarks();
  });
  return button;
}

/** @param {Student} student */
function confirmButton(student) {
  const field = session.marks.fields.find(({ column }) => column === "checked");
  const { version } = pageData.marks.students[student.id];
  return field && actionButton("The marks still hold", () => noteEdit(student, field, version ?? ""));
}

/** @param {Edit} edit */
function faultBanner(edit) {
  const { student, field, text, fault, isConflict } = edit;
  const shown = banner(`Not saved for ${fullName(student)}`, `${fieldLabel(field)}: ${fault}`);
  const retry = () => Object.assign(edit, { fault: undefined, isConflict: false, old: savedFor(student).cells[field.key] ?? "" });
  shown.append(
    isConflict ? actionButton("Save mine", retry) : actionButton("Show", () => showStudent(students.indexOf(student))),
    actionButton(`Discard “${text.slice(0, 40)}”`, () => dropEdit(edit)));
  return shown;
}

function drawSaveStatus() {
  const faulty = session.edits.filter(({ fault }) => fault);
  const isStale = session.marks.grading !== pageData.marks.grading;
  const stale = isStale && banner("Out of date", "The work or its results have changed since this page was loaded.");
  if (stale) stale.append(actionButton("Reload", () => location.reload()));
  drawIfChanged("alerts", [session.trouble && banner("Nothing can be saved", session.trouble), stale, ...faulty.map(faultBanner)]);
  const isStuck = faulty.length > 0 || session.trouble;
  byId("saved", HTMLElement).textContent = session.edits.length === 0 ? "All saved" : isStuck ? "Not saved" : "Saving…";
}
