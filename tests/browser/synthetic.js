// Results of a made-up class of any size. A fifth of the runs fail, half of them each in its own way.

/**
 * @param {string} id
 * @param {number} student
 * @param {number} index
 */
function caseResult(id, student, index) {
  const name = `secret/case-${index}`;
  const common = { name, cpu_ms: student % 97, wall_ms: 99, memory_kib: 2048, max_score: 1, hidden: false, reused: false };
  if (student % 2 === 0 || (student + index) % 5 > 1) return { ...common, verdict: "AC", score: 1, mismatch: null };
  const printed = student % 4 === 1 ? "0" : `${student * 1000 + index}`;
  const failure = {
    cause: `Line 2 has ${printed} in place of -${index}`,
    diff: [
      { side: "both", line: 1, before: `Case ${index}` },
      { side: "expected", line: 2, before: "total ", changed: `-${index}` },
      { side: "actual", line: 2, before: "total ", changed: printed },
    ],
    input: `${index} 17 4 99 23 8 15 42\n`.repeat(8),
    rerun: `grader run sources/${id} -p sum --case ${name}`,
  };
  return { ...common, verdict: "WA", score: 0, mismatch: { kind: "content", line: 2, column: 7 }, failure };
}

/**
 * 200 lines of C, different for each student.
 * @param {number} student
 */
function source(student) {
  const part = (/** @type {unknown} */ _, /** @type {number} */ index) =>
    `/* Step ${index} */\nstatic int step_${index}(int value) {\n    printf("%d\\n", value + ${student});\n    return value * ${index};\n}\n`;
  return { name: "sum.c", language: "c", text: Array.from({ length: 40 }, part).join("") };
}

/**
 * @param {number} studentCount
 * @param {number} caseCount
 */
function syntheticResults(studentCount, caseCount) {
  const submissions = Array.from({ length: studentCount }, (_, student) => {
    const id = `s${student + 1}`;
    const cases = Array.from({ length: caseCount }, (_, index) => caseResult(id, student, index));
    const graded = { score: cases.filter((one) => one.verdict === "AC").length, max_score: caseCount };
    const verdict = graded.score === caseCount ? "AC" : "WA";
    const problems = [{ id: "sum", verdict, ...graded, program: "sum.c", language: "c", cases }];
    return { id, name: `Sample Student ${student + 1}`, late: student % 50 === 0, ...graded,
      unrounded_score: graded.score, notes: [], problems, sources: [source(student)] };
  });
  const problem = {
    id: "sum",
    passed_users: submissions.filter((one) => one.score === caseCount).length,
    total_users: studentCount,
    passed_cases: submissions.reduce((sum, one) => sum + one.score, 0),
    total_cases: studentCount * caseCount,
  };
  return { format: 1, subject: "class", sandbox: "full", partial: false, problems: [problem], submissions };
}

module.exports = { syntheticResults };
