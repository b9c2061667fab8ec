// One outcome or one student, explained, and the dialog that shows them.

/** A failure's excerpts, in order. A text field that is not here comes after, under its own name. */
const EXCERPTS = new Map([
  ["trace", "Where"],
  ["messages", "Compiler messages"],
  ["input", "Input"],
  ["stdout", "Standard output"],
  ["stderr", "Standard error"],
]);
const NOT_EXCERPTS = new Set(["cause", "note", "rerun", "usage"]);
const SIDE_LABELS = new Map([["expected", "expected"], ["actual", "got"]]);

/**
 * @param {string} label
 * @param {HTMLElement} content
 */
function labelled(label, content) {
  return element("div", { class: "excerpt" }, element("h3", {}, label), content);
}

/** @param {string} command */
function rerunLabel(command) {
  if (summary.rerunFolder) return `Run it again, in ${summary.rerunFolder}`;
  if (!/\bgrader (run|grade) /.test(command)) return "Run it again, in the folder of your program";
  // The commands of an `--out` folder name everything in full.
  return /--(config|cases) \$?'?\//.test(command) ? "Run it again" : "Run it again, in the folder where the grader was run";
}

/** @param {Shared[]} rows */
function diffTable(rows) {
  const drawn = rows.map((row) => {
    const [side, line, before, changed, after, startsHunk] = /** @type {DiffRow} */ (shared[row]);
    return element("tr", { class: startsHunk ? `${side} hunk` : side },
      element("th", { scope: "row" }, SIDE_LABELS.get(side)),
      element("td", { class: "quiet" }, String(line)),
      element("td", {}, before, changed && element("mark", {}, changed), after));
  });
  return element("table", { class: "diff" }, element("tbody", {}, ...drawn));
}

/** @param {Outcome} outcome */
function excerpts(outcome) {
  const names = [...new Set([...EXCERPTS.keys(), ...Object.keys(outcome)])];
  return names.filter((name) => !NOT_EXCERPTS.has(name)).map((name) => {
    const text = outcome[name];
    const label = EXCERPTS.get(name) ?? name.replaceAll("_", " ");
    return typeof text === "string" && labelled(label, element("pre", {}, text));
  });
}

/** @param {Outcome} outcome */
function differences({ diff, more_differences: more }) {
  return [
    diff && labelled("Difference", diffTable(diff)),
    more !== undefined && element("p", {}, `And ${counted(more, "more difference")}.`),
  ];
}

/**
 * @param {Entry} entry
 * @param {Shared} packed
 */
function explanation(entry, packed) {
  const outcome = unpack(packed);
  const { note, cause, mismatch, also = [], hints = [], passes_with: settings = [], rerun } = outcome;
  const advice = [...hints, ...settings.map((setting) => `It would pass with ${setting}.`)];
  return present([
    note && element("p", { class: "banner" }, note),
    cause && element("p", { class: "cause" }, cause),
    mismatch && mismatch.kind !== "no-output" &&
      element("p", {}, `The first difference is at line ${mismatch.line}, column ${mismatch.column}.`),
    ...differences(outcome),
    ...also.map(unpack).flatMap((other) => [element("p", { class: "cause" }, other.cause), ...differences(other)]),
    ...advice.map((hint) => banner("Hint", hint)),
    ...excerpts(outcome),
    rerun !== undefined && labelled(rerunLabel(entry.rerun + rerun), element("pre", {}, entry.rerun + rerun)),
  ]);
}

/**
 * @param {Shared} outcome
 * @param {(string | false | undefined)[]} facts
 */
function verdictLine(outcome, facts) {
  const grade = gradeOf(outcome);
  const all = [!isCommand && `score ${scoreText(grade)}`, ...facts].filter(Boolean);
  return element("p", {}, badge(grade.verdict), grade.verdict.meaning, quiet(` · ${all.join(" · ")}`));
}

/** @param {{name: string, title: ?string}} column */
function caseName({ name, title }) {
  return title ? `${name}: ${title}` : name;
}

/**
 * A problem's verdict, and each failure behind a line that unfolds.
 * @param {Student} student
 * @param {number} problemIndex
 */
function entryDetails(student, problemIndex) {
  const [entry, problem] = [student.entries[problemIndex], problems[problemIndex]];
  const whole = explanation(entry, entry.outcome);
  const failures = entry.cases.flatMap((outcome, index) => {
    const { verdict } = gradeOf(outcome);
    const facts = verdict.isFailure || "note" in fieldsOf(outcome) ? unpack(outcome) : undefined;
    if (whole.length > 0 || !facts) return [];
    const cause = (facts.note ?? facts.cause)?.split("\n")[0];
    const line = [badge(verdict), caseName(problem.cases[index])];
    if (!cause) return [/** @type {HTMLElement} */ (element("p", {}, ...line))];
    return [element("details", {},
      element("summary", {}, ...line, " ", quiet(cause)),
      element("div", { class: "stack tight" }, ...explanation(entry, outcome)))];
  });
  return element("div", { class: "stack tight" },
    element("h3", {}, problem.title),
    verdictLine(entry.outcome, [entry.program, entry.usage && `at most ${entry.usage}`]),
    ...(unpack(entry.outcome).findings ?? []).map(([title, body]) => labelled(title, element("pre", {}, body))),
    ...whole, ...failures,
    ...(unpack(entry.outcome).deductions ?? []).map(([title, reason]) =>
      labelled(`Breaks ${title}`, element("pre", {}, reason))));
}

/**
 * The browser closes a modal dialog on Escape, and gives the focus back.
 * @param {string} title
 * @param {Child[]} children
 */
function openDialog(title, ...children) {
  const body = byId("dialog-body", HTMLElement);
  byId("dialog-title", HTMLElement).textContent = title;
  body.replaceChildren(...present(children));
  byId("dialog", HTMLDialogElement).showModal();
  addHistoryEntry();
  body.focus();
  body.scrollTop = 0;
}

/** @param {Student} student */
function openStudent(student, problemIndexes = [...problems.keys()]) {
  openDialog(fullName(student),
    ...markDetails(student),
    ...student.comments.map((comment) => labelled("Comment", element("pre", {}, comment))),
    ...problemIndexes.map((index) => entryDetails(student, index)),
    ...sourceFiles(student));
}

/**
 * @param {Student} student
 * @param {number} problemIndex
 * @param {number} caseIndex
 */
function openCase(student, problemIndex, caseIndex) {
  const [entry, problem] = [student.entries[problemIndex], problems[problemIndex]];
  const outcome = entry.cases[caseIndex];
  if (outcome === undefined) return;
  const [name, { hidden }] = [caseName(problem.cases[caseIndex]), problem.cases[caseIndex]];
  const { verdict, score, max } = gradeOf(outcome);
  const { usage, note, cause, signal, exit_status: exitStatus } = unpack(outcome);
  openDialog(`${fullName(student)} · ${problem.title} · ${name}`,
    verdictLine(outcome, [
      entry.program,
      usage,
      exitStatus !== undefined && `exit status ${exitStatus}`,
      signal !== undefined && `signal ${signal}`,
      hidden && "hidden from students",
    ]),
    verdict.code === "AC" && score !== null && score < max && element("p", { class: "banner" },
      "This case passed, but it earns its points only if its whole group passes, with any cases that it depends on."),
    // Where no case could run, the failure is the problem's.
    ...explanation(entry, (cause ?? note) === undefined ? entry.outcome : outcome));
}

function connectDialog() {
  const dialog = byId("dialog", HTMLDialogElement);
  byId("close", HTMLElement).addEventListener("click", () => dialog.close());
}
