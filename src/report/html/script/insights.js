// What comes below the heat map: patterns in the failures, and the notes.

const STUDENTS_NAMED = 4;

/**
 * The first few students by name, and a way to see them all in the heat map.
 * @param {Student[]} who
 * @param {string} description
 * @param {number} problemIndex -1 for all.
 * @param {(student: Student) => void} [openOne]
 */
function studentLinks(who, description, problemIndex, openOne = (one) => openStudent(one, [problemIndex])) {
  const links = who.slice(0, STUDENTS_NAMED).map((one) => linkButton(fullName(one), () => openOne(one)));
  if (who.length > STUDENTS_NAMED) {
    links.push(linkButton(`all ${who.length} in the heat map`, () => showOnly(who, description, problemIndex)));
  }
  return element("p", {}, ...links.flatMap((link, index) => [index > 0 && ", ", link]));
}

/**
 * @param {Group} group
 * @param {number} problemIndex
 */
function sharedOutput(group, problemIndex) {
  const caseIndex = problems[problemIndex].cases.findIndex(({ name }) => name === group.case);
  const who = group.students.map((place) => students[place]);
  return [element("div", { class: group.suspect ? "banner" : "" },
    element("p", {}, `${counted(who.length, "student")} on `, element("strong", {}, group.case), " ", quiet(group.cause)),
    group.suspect && element("p", {}, "They outnumber those who pass: ",
      element("strong", {}, "the expected output may be wrong.")),
    studentLinks(who, `Same output on ${group.case}`, problemIndex, (student) => openCase(student, problemIndex, caseIndex)))];
}

/**
 * @param {Problem} problem
 * @param {number} problemIndex
 */
function problemInsights({ title, cases, insights }, problemIndex) {
  if (!insights || insights.rates.length === 0) return null;
  const hardestFirst = insights.rates
    .map((rate, index) => ({ rate, name: cases[index]?.name }))
    .sort((a, b) => a.rate[0] - b.rate[0]);
  const body = element("tbody", {});
  const more = fillGradually(body, hardestFirst, ({ name, rate }) =>
    element("tr", {}, element("th", { scope: "row" }, name), element("td", {}, rateBar(rate))));
  const spacing = insights.whiteSpaceOnly.map((place) => students[place]);
  return card(`Insights: ${title}`,
    element("div", {}, rateTable(["Case, hardest first", "Passed, of the programs that ran"], body), more),
    ...insights.wouldPass.map((sentence) => element("p", { class: "banner" }, sentence)),
    spacing.length > 0 && element("div", {},
      element("h3", {}, `Failing on white space alone: ${counted(spacing.length, "student")}`),
      studentLinks(spacing, `White space alone on ${title}`, problemIndex)),
    insights.groups.length > 0 && element("div", {},
      element("h3", {}, "The same wrong output"),
      gradualList(insights.groups, (group) => sharedOutput(group, problemIndex))));
}

/** A wrong expected output changes every score, so the page starts with it. */
function suspectCases() {
  const suspects = problems.flatMap(({ insights }, problemIndex) =>
    (insights?.groups ?? []).filter((group) => group.suspect).map((group) => ({ group, problemIndex })));
  return suspects.length > 0 && card("Check these cases", gradualList(suspects, ({ group, problemIndex }) =>
    [element("h3", {}, problems[problemIndex].title), ...sharedOutput(group, problemIndex)]));
}

function causes() {
  const groups = problems.flatMap(({ insights }, problemIndex) =>
    (insights?.causes ?? []).map((group) => ({ ...group, problemIndex })));
  return groups.length > 0 && card("Causes of failure", gradualList(groups, ({ cause, students: places, example, problemIndex }) => [
    element("h3", {}, `${problems[problemIndex].title}: ${counted(places.length, "student")}`),
    element("p", { class: "cause" }, cause),
    example && element("pre", {}, example),
    studentLinks(places.map((place) => students[place]), cause, problemIndex),
  ]));
}

function unsetMemory() {
  const groups = problems.flatMap(({ insights }, problemIndex) =>
    insights?.unsetMemory.length ? [{ who: insights.unsetMemory.map((place) => students[place]), problemIndex }] : []);
  return groups.length > 0 && card("Results that depend on unset memory",
    quiet("These programs read a variable before it has a value, so another machine may give them another mark."),
    gradualList(groups, ({ who, problemIndex }) => [
      element("h3", {}, problems[problemIndex].title),
      studentLinks(who, `Unset memory in ${problems[problemIndex].title}`, problemIndex),
    ]));
}

function sameCode() {
  const groups = problems.flatMap(({ insights }, problemIndex) =>
    (insights?.sameCode ?? []).map((places) => ({ who: places.map((place) => students[place]), problemIndex })));
  return groups.length > 0 && card("The same code",
    quiet("These programs are the same apart from comments, spacing and names. It costs no points, and proves nothing."),
    gradualList(groups, ({ who, problemIndex }) => [
      element("h3", {}, problems[problemIndex].title),
      studentLinks(who, `The same code for ${problems[problemIndex].title}`, problemIndex),
    ]));
}

function notes() {
  /** @type {{student?: Student, note: string}[]} */
  const all = [
    ...summary.notes.map((note) => ({ note })),
    ...students.flatMap((student) => student.notes.map((note) => ({ student, note }))),
  ];
  return all.length > 0 && card("Notes", gradualList(all, ({ student, note }) =>
    student && isClass ? [linkButton(fullName(student), () => openStudent(student)), ": ", note] : [note]));
}

function findings() {
  const ofProgram = () => students.flatMap((one) => one.entries.map((_, index) => entryDetails(one, index)));
  const ofClass = present(problems.map(problemInsights));
  return present([
    !isClass && card("Details", element("div", { class: "stack" }, ...ofProgram())),
    causes(),
    unsetMemory(),
    ofClass.length > 0 && element("div", { class: "columns" }, ...ofClass),
    sameCode(),
    notes(),
  ]);
}
