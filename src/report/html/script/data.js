// The data that `data.rs` packs, and how to read it.

/**
 * @typedef {number} Shared A value's index in `shared`.
 * @typedef {[passed: number, total: number]} Rate
 * @typedef {{code: string, meaning: string, isFailure: boolean, needsReview: boolean}} Verdict
 * @typedef {{case: string, students: number[], cause: string, suspect: boolean}} Group
 * @typedef {{rates: Rate[], groups: Group[], whiteSpaceOnly: number[], wouldPass: string[],
 *   sameCode: number[][], causes: {cause: string, students: number[], example: string}[],
 *   unsetMemory: number[]}} Insights
 * @typedef {{id: string, number: ?string, title: string, users: Rate, runs: Rate,
 *   cases: {name: string, title: ?string, hidden: boolean}[], insights: ?Insights}} Problem
 * @typedef {{outcome: Shared, program: string, rerun: string, usage: string, cases: Shared[]}} Entry
 * @typedef {[name: string, language: ?string, text: ?string, isCut: boolean]} SourceFile
 * @typedef {{late: ?boolean, score: ?number, max: number, steps: [label: string, points: string][],
 *   facts: string[], comments: string[], unmarked: string[], awaiting: string[], warnings: string[]}} Mark
 * @typedef {{id: string, name: string, notes: string[], sources: Shared, entries: Entry[]} & Mark} Student
 * @typedef {{subject: string, title: ?string, date: ?string, rerunFolder: ?string, absent: string[],
 *   sandbox: string, partial: boolean, notes: string[], verdicts: Verdict[], problems: Problem[]}} Summary
 * @typedef {[side: string, line: number, before: string, changed: string, after: string,
 *   startsHunk: number]} DiffRow
 * @typedef {{cause?: string, hints?: string[], diff?: Shared[], rerun?: string, usage?: string,
 *   exit_status?: number, signal?: number, note?: string, more_differences?: number, also?: Shared[],
 *   passes_with?: string[], deductions?: [title: string, reason: string][], findings?: [title: string, body: string][],
 *   mismatch?: {kind: string, line: number, column: number}} & Record<string, unknown>} Outcome
 */

/** @type {{summary: Summary, students: Student[], shared: unknown[], marks: ClassMarks}} Only `review` has `marks`. */
const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const { summary, students, shared } = pageData;
const problems = summary.problems;
const isClass = summary.subject === "class";
const isCommand = summary.subject === "command";
const verdicts = new Map(summary.verdicts.map((verdict) => [verdict.code, verdict]));

/** @param {Shared} outcome */
function fieldsOf(outcome) {
  return /** @type {Record<string, Shared>} */ (shared[outcome]);
}

/**
 * @param {Shared} outcome
 * @returns {Outcome}
 */
function unpack(outcome) {
  return Object.fromEntries(Object.entries(fieldsOf(outcome)).map(([name, at]) => [name, shared[at]]));
}

/** @param {Shared} outcome */
function gradeOf(outcome) {
  const [code, score, max] = /** @type {[string, ?number, number]} */ (shared[fieldsOf(outcome).grade]);
  const verdict = verdicts.get(code) ?? { code, meaning: code, isFailure: true, needsReview: false };
  return { verdict, score, max };
}

/**
 * The cause behind a problem's verdict.
 * @param {Entry} entry
 */
function firstCause(entry) {
  const { code } = gradeOf(entry.outcome).verdict;
  const broken = unpack(entry.outcome).deductions?.[0];
  const decisive = entry.cases.find((outcome) => gradeOf(outcome).verdict.code === code);
  return unpack(entry.outcome).cause ?? unpack(decisive ?? entry.outcome).cause ?? broken?.[1] ?? "";
}

/** @param {Student} student */
function fullName(student) {
  return `${student.id} ${student.name}`.trim();
}

/** @param {{score: ?number, max: number}} graded */
function scoreText({ score, max }) {
  return `${score ?? "?"} / ${max}`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
function counted(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
