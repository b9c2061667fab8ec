// Sends each edit to the grader, and takes in the marks that it answers with.

/**
 * @typedef {{key: string, problem: ?string, column: string, points: ?number}} Field
 * @typedef {{id: string, version: ?string, hasChanged: boolean, mark: Mark, cells: Record<string, string>}} StudentMarks
 * @typedef {{revision: string, grading: string, fields: Field[], students: Record<string, StudentMarks>}} ClassMarks
 * @typedef {{student: Student, field: Field, old: string, start: string, text: string, fault?: string,
 *   isConflict?: boolean}} Edit `start` is what was saved when the typing began.
 */

const PAUSE_MS = 300;
const POLL_MS = 1000;
const UNREACHABLE = "The grader does not answer. Start `grader review` again, and open the address that it prints.";

const session = {
  marks: pageData.marks,
  /** @type {Edit[]} What is typed but not saved. One with a `fault` waits for the user. */
  edits: [],
  isSending: false,
  /** What keeps anything from being saved. */
  trouble: "",
  pause: 0,
  /** The `saveKey` of the latest save from this tab. */
  lastSave: "",
  /** @type {Edit | undefined} The first edit in the field that is being typed in. */
  typing: undefined,
};

/** @param {Student} student */
function savedFor(student) {
  return session.marks.students[student.id] ?? pageData.marks.students[student.id];
}

/**
 * @param {Student} student
 * @param {Field} field
 */
function editOf(student, field) {
  return session.edits.find((edit) => edit.student === student && edit.field.key === field.key);
}

/**
 * @param {Student} student
 * @param {Field} field
 * @param {string} text
 */
function noteEdit(student, field, text) {
  const edit = editOf(student, field);
  const [old, { typing }] = [savedFor(student).cells[field.key] ?? "", session];
  const start = typing?.student === student && typing.field === field ? typing.start : old;
  if (!edit) session.edits.push(session.typing = { student, field, text, old, start });
  else Object.assign(edit, { text, fault: edit.isConflict ? edit.fault : undefined });
  clearTimeout(session.pause);
  session.pause = setTimeout(sendEdits, PAUSE_MS);
  drawSaveStatus();
}

/**
 * @param {Student} student
 * @param {Field} field
 * @param {string} saved
 */
function saveKey(student, field, saved) {
  return JSON.stringify([student.id, field.key, saved]);
}

/** @param {Edit} edit */
function dropEdit(edit) {
  session.edits = session.edits.filter((other) => other !== edit);
}

/** @param {ClassMarks} marks */
function takeMarks(marks) {
  session.marks = marks;
  for (const student of students) Object.assign(student, savedFor(student).mark);
}

/**
 * The version is that of the work on this page, so that nobody marks work that they have not seen.
 * @param {Edit} edit
 */
function post({ student, field: { key }, old, text }) {
  const { id, version } = pageData.marks.students[student.id];
  const body = JSON.stringify({ id, version, key, old, new: text });
  // Only a small request may outlive the page.
  return fetch(`marks${location.search}`, { method: "POST", body, keepalive: body.length < 10_000 });
}

/** @param {Edit} edit */
async function send(edit) {
  const sent = edit.text;
  const answer = await post(edit);
  if (![200, 409, 422].includes(answer.status)) throw new Error(await answer.text());
  /** @type {{marks: ClassMarks, fault?: string}} */
  const { marks, fault } = await answer.json();
  takeMarks(marks);
  const saved = savedFor(edit.student).cells[edit.field.key] ?? "";
  if (!fault) session.lastSave = saveKey(edit.student, edit.field, saved);
  if (answer.status === 409) Object.assign(edit, { fault, isConflict: true });
  else if (edit.text === sent && fault) await refuse(edit, fault);
  else if (edit.text === sent) dropEdit(edit);
  else if (!fault) edit.old = saved;
}

/**
 * If "12" is refused, the "1" that was saved on the way to it must not stay.
 * @param {Edit} edit
 * @param {string} fault
 */
async function refuse(edit, fault) {
  edit.fault = fault;
  if (edit.old === edit.start || edit.field.column === "comment") return;
  const answer = await post({ ...edit, text: edit.start });
  if (!answer.ok) return;
  takeMarks((await answer.json()).marks);
  edit.old = edit.start;
}

/** One at a time, so that the answers come in order. */
async function sendEdits() {
  clearTimeout(session.pause);
  if (session.isSending) return;
  session.isSending = true;
  try {
    for (let edit; (edit = session.edits.find(({ fault }) => !fault));) {
      await send(edit);
      session.trouble = "";
    }
  } catch (error) {
    session.trouble = troubleOf(error);
  }
  session.isSending = false;
  drawMarks();
}

/** @param {unknown} error */
function troubleOf(error) {
  return error instanceof Error && !(error instanceof TypeError) ? error.message : UNREACHABLE;
}

/** Shows what other tabs and spreadsheets have saved, and retries what could not be sent. */
async function poll() {
  const before = session.marks;
  const hadTrouble = session.trouble;
  try {
    const answer = await fetch(`marks${location.search}&since=${before.revision}`);
    if (!answer.ok) throw new Error(await answer.text());
    const marks = answer.status === 200 && (await answer.json()).marks;
    // An answer to a save may have overtaken this one.
    if (marks && session.marks === before && !session.isSending) takeMarks(marks);
    session.trouble = "";
    if (hadTrouble) await sendEdits();
  } catch (error) {
    session.trouble = troubleOf(error);
  }
  if (session.marks !== before || session.trouble !== hadTrouble) drawMarks();
  setTimeout(poll, POLL_MS);
}

/** @param {BeforeUnloadEvent} event */
function onLeaving(event) {
  if (session.edits.length === 0) return;
  void sendEdits();
  event.preventDefault();
}
