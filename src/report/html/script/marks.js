// How a student's mark came about.

/**
 * @param {string} label
 * @param {string} text
 */
function banner(label, text) {
  return element("p", { class: "banner" }, element("strong", {}, `${label}: `), text);
}

/** @param {Mark} mark */
function markSteps({ steps }) {
  const rows = steps.map(([label, points]) => element("tr", {}, element("th", { scope: "row" }, label), element("td", {}, points)));
  return rows.length > 0 && element("table", { class: "steps", "aria-label": "How the score adds up" }, element("tbody", {}, ...rows));
}

/**
 * The score, its steps, and all that staff should know about it.
 * @param {Student} student
 */
function markDetails(student) {
  return present([
    element("p", { class: "total-score" }, `Total score ${scoreText(student)}`, student.late && element("span", { class: "tag" }, "late")),
    markSteps(student),
    student.facts.length > 0 && element("p", { class: "quiet" }, student.facts.join(" ")),
    ...student.awaiting.map((cause) => banner("No score yet", cause)),
    ...student.warnings.map((warning) => banner("Worth a look", warning)),
    ...student.notes.map((note) => banner("Note", note)),
  ]);
}
