// Which students the heat map shows, and in what order.

/**
 * @typedef {(student: Student) => string | number | null} SortKey
 * @typedef {{label: string, keeps: (student: Student, problemIndexes: number[]) => boolean}} Filter
 */

/** @type {Filter[]} */
const FILTERS = [
  { label: "Everybody", keeps: () => true },
  {
    label: "With a failure",
    keeps: ({ entries }, shown) => shown.some((index) =>
      gradeOf(entries[index].outcome).verdict.isFailure || "deductions" in fieldsOf(entries[index].outcome)),
  },
  { label: "Needs a person", keeps: needsAPerson },
  { label: "Late", keeps: ({ late }) => late === true },
  { label: "With a note", keeps: (student) => student.notes.length + student.warnings.length > 0 },
];

/**
 * @param {Student} student
 * @param {number[]} problemIndexes
 */
function needsAPerson({ score, unmarked, awaiting, entries }, problemIndexes) {
  const hasOpenProblem = problemIndexes.some((index) => gradeOf(entries[index].outcome).score === null);
  return score === null && (hasOpenProblem || unmarked.length + awaiting.length > 0);
}

const collator = new Intl.Collator(undefined, { numeric: true });
/** What people type for the letters and marks that Unicode does not take apart. */
const PLAIN_SPELLINGS = new Map(Object.entries({
  "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th",
  "’": "'", "‘": "'", "ʼ": "'", "ʻ": "'",
}));

/**
 * Without case or accents, so that "zoe" finds "Zoë".
 * @param {string} text
 */
function searchable(text) {
  const bare = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return [...bare].map((letter) => PLAIN_SPELLINGS.get(letter) ?? letter).join("");
}

const searchTexts = new Map(students.map((student) => [student, searchable(fullName(student))]));

/**
 * @param {string} query
 * @param {Filter} filter
 * @param {number[]} problemIndexes
 */
function matchingStudents(query, filter, problemIndexes) {
  const words = searchable(query).split(/[\s,]+/);
  return students.filter((student) =>
    filter.keeps(student, problemIndexes) && words.every((word) => searchTexts.get(student)?.includes(word)));
}

/**
 * Students without a value come last in both directions, as no score is not a low score.
 * @param {Student[]} who
 * @param {SortKey} keyOf
 * @param {boolean} isDescending
 */
function sortedStudents(who, keyOf, isDescending) {
  const keyed = who.map((student) => ({ student, key: keyOf(student) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" && typeof b === "number" ? a - b : collator.compare(`${a}`, `${b}`);
    return isDescending ? -order : order;
  });
  return keyed.map(({ student }) => student);
}
