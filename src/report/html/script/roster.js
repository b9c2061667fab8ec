// Which students the heat map shows, and in what order.

/**
 * @typedef {(student: Student) => string | number | null} SortKey
 * @typedef {{label: string, keeps: (student: Student) => boolean}} Filter
 */

/** @type {Filter[]} */
const FILTERS = [
  { label: "Everybody", keeps: () => true },
  { label: "With a failure", keeps: ({ entries }) => entries.some((one) => gradeOf(one.outcome).verdict.isFailure) },
  { label: "Needs a person", keeps: ({ score }) => score === null },
  { label: "Late", keeps: ({ late }) => late === true },
  { label: "With a note", keeps: (student) => student.notes.length > 0 },
];

const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Without case or accents, so that "zoe" finds "Zoë".
 * @param {string} text
 */
function searchable(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

const searchTexts = new Map(students.map((student) => [student, searchable(fullName(student))]));

/**
 * @param {string} query
 * @param {Filter} filter
 */
function matchingStudents(query, filter) {
  const words = searchable(query).split(/\s+/);
  return students.filter((student) =>
    filter.keeps(student) && words.every((word) => searchTexts.get(student)?.includes(word)));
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
