// What comes above the heat map: the figures, the pass rates, the scores and the unscored work.

const HISTOGRAM_STEPS = 10;
const PASSED = isCommand ? "Tests passed" : "Cases passed";
/** The outcomes that are counted beside the passes, by their codes. */
const NOTED = new Map([
  ["UNEXPECTED", "Known failures that passed"],
  ["KNOWN", "Known failures"],
  ["FLAKY", "Flaky"],
  ["SKIPPED", "Skipped"],
]);

/** The scores that are known, lowest first. */
function settledScores() {
  return students.flatMap((student) => student.score ?? []).sort((a, b) => a - b);
}

/** Many downloads do not tell who was late, and the page must not claim that nobody was. */
function lateCount() {
  const late = students.filter((student) => student.late).length;
  const unknown = students.filter((student) => student.late === null).length;
  if (unknown === students.length) return "unknown";
  return unknown > 0 ? `${late}, and ${unknown} unknown` : late;
}

/** @returns {[string, string | number][]} */
function classFigures() {
  const scores = settledScores();
  /** @param {number} score */
  const outOf = (score) =>
    scores.length > 0 ? scoreText({ score: Number(score.toFixed(2)), max: students[0].max }) : "–";
  const middle = (scores.length - 1) / 2;
  return [
    ["Students", students.length],
    ["Mean score", outOf(scores.reduce((sum, score) => sum + score, 0) / scores.length)],
    ["Median score", outOf((scores[Math.floor(middle)] + scores[Math.ceil(middle)]) / 2)],
    ["Need a person", students.length - scores.length],
    ["Late", lateCount()],
    ["Sandbox", summary.sandbox],
  ];
}

/** @returns {[string, string | number][]} */
function programFigures() {
  /** @param {0 | 1} part */
  const sum = (part) => problems.reduce((total, problem) => total + problem.runs[part], 0);
  const codes = students.flatMap(({ entries }) => entries.flatMap(({ cases }) => cases))
    .map((outcome) => gradeOf(outcome).verdict.code);
  /** @type {[string, number][]} */
  const noted = [...NOTED].map(([code, label]) => [label, codes.filter((other) => other === code).length]);
  const others = noted.filter(([, count]) => count > 0);
  if (isCommand) return [[PASSED, `${sum(0)} / ${sum(1)}`], ...others];
  return [
    ["Score", students.map(scoreText).join(", ")],
    [PASSED, `${sum(0)} / ${sum(1)}`],
    ...others,
    ["Sandbox", summary.sandbox],
  ];
}

function figures() {
  const tiles = (isClass ? classFigures() : programFigures()).map(([label, value]) =>
    element("div", { class: "card" }, element("dt", {}, label), element("dd", {}, String(value))));
  return element("dl", { class: "figures" }, ...tiles);
}

function passRates() {
  const rows = problems.map((problem) => element("tr", {},
    element("td", { class: "quiet" }, problem.number ?? "–"),
    element("th", { scope: "row" }, problem.title),
    isClass && element("td", {}, rateBar(problem.users)),
    element("td", {}, rateBar(problem.runs))));
  const headings = ["#", "Problem", ...(isClass ? ["Passed users / total users"] : []), PASSED];
  return card("Pass rates",
    rateTable(headings, element("tbody", {}, ...rows)),
    isClass && quiet("A user passes with every case accepted. The total counts those who handed something in."));
}

function histogram() {
  // Full marks have a bar of their own.
  const counts = Array.from({ length: HISTOGRAM_STEPS + 1 }, () => 0);
  for (const { score, max } of students) {
    if (score === null) continue;
    // The small addend keeps an exact tenth in its own bar despite floating-point error.
    const step = max > 0 ? Math.floor((HISTOGRAM_STEPS * score) / max + 1e-9) : 0;
    counts[Math.max(0, Math.min(step, HISTOGRAM_STEPS))] += 1;
  }
  const [tallest, width] = [Math.max(1, ...counts), 100 / HISTOGRAM_STEPS];
  const bars = counts.map((count, step) => {
    const [from, isFull] = [step * width, step === HISTOGRAM_STEPS];
    const label = `${isFull ? "100%" : `${from}% to under ${from + width}%`}: ${counted(count, "student")}`;
    const fill = element("span", { class: "fill" });
    fill.style.height = `${(8.5 * count) / tallest}rem`;
    return element("li", { title: label, "aria-label": label },
      count > 0 && String(count), fill, quiet(isFull ? "100" : `${from}+`));
  });
  return card("Scores, in percent", element("ul", { class: "histogram" }, ...bars));
}

/** Lists the work that has no score until a person has looked, grouped by cause. */
function openQuestions() {
  /** @type {Map<string, {verdict: Verdict, cause: string, problemIndex: number, who: Student[]}>} */
  const byCause = new Map();
  for (const student of students) {
    student.entries.forEach((entry, problemIndex) => {
      const { verdict, score } = gradeOf(entry.outcome);
      if (score !== null || student.score !== null) return;
      const cause = firstCause(entry) || verdict.meaning;
      const key = `${problemIndex} ${verdict.code} ${cause}`;
      const question = byCause.get(key) ?? { verdict, cause, problemIndex, who: [] };
      question.who.push(student);
      byCause.set(key, question);
    });
  }
  const undecided = studentsByCause(({ unmarked, awaiting }) => [...unmarked.map((name) => `${name} is not marked`), ...awaiting]);
  return (byCause.size > 0 || undecided) && card("Needs a person",
    quiet("These have no score until a person has looked."),
    undecided,
    gradualList([...byCause.values()], ({ verdict, cause, problemIndex, who }) => [
      element("p", {}, badge(verdict), element("strong", {}, `${problems[problemIndex].title}: `), cause),
      studentLinks(who, `${verdict.code} on ${problems[problemIndex].title}`, problemIndex),
    ]));
}

/**
 * Each cause, with the students that it holds for.
 * @param {(student: Student) => string[]} causesOf
 */
function studentsByCause(causesOf) {
  /** @type {Map<string, Student[]>} */
  const byCause = new Map();
  for (const student of students) {
    for (const cause of causesOf(student)) byCause.set(cause, [...(byCause.get(cause) ?? []), student]);
  }
  return byCause.size > 0 && gradualList([...byCause], ([cause, who]) =>
    [element("p", {}, cause), studentLinks(who, cause, -1, (student) => openStudent(student))]);
}

function worthALook() {
  const list = studentsByCause((student) => student.warnings);
  return list && card("Worth a look", list);
}

function absentStudents() {
  return summary.absent.length > 0 && card("Handed nothing in",
    quiet(`${counted(summary.absent.length, "student")} on the roster.`),
    gradualList(summary.absent, (who) => [who]));
}

function overview() {
  return present([
    suspectCases(),
    figures(),
    element("div", { class: "columns" }, passRates(), isClass && histogram()),
    openQuestions(),
    worthALook(),
    absentStudents(),
  ]);
}
