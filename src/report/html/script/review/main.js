// Starts the marking page, and connects its buttons and keys.

/** @param {number} step */
function move(step) {
  showStudent((desk.index + step + students.length) % students.length);
}

/** With nobody left to mark, it goes to the next student. */
function toNextUnmarked() {
  const after = students.map((_, step) => (desk.index + 1 + step) % students.length);
  showStudent(after.find((index) => isUnmarked(students[index])) ?? after[0]);
  const usual = [...inputs.values()].filter((input) => input.closest("#fields"));
  (usual.find((input) => !input.value) ?? usual[0]).focus({ preventScroll: true });
}

function onFind() {
  const [found] = matchingStudents(byId("search", HTMLInputElement).value, FILTERS[0], []);
  if (found && byId("search", HTMLInputElement).value) showStudent(students.indexOf(found));
}

/** @type {Map<string, () => void>} */
const SHORTCUTS = new Map([
  ["n", toNextUnmarked],
  ["j", () => move(1)],
  ["k", () => move(-1)],
  ["/", () => byId("search", HTMLInputElement).select()],
]);

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const isInAField = event.target instanceof Element && event.target.matches("input, textarea, select");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  let act = isInAField || hasModifier ? undefined : SHORTCUTS.get(event.key);
  if (event.key === "Enter" && hasModifier) act = toNextUnmarked;
  if (event.key === "Escape" && isInAField) act = () => byId("who", HTMLElement).focus();
  if (!act) return;
  event.preventDefault();
  act();
}

function startReview() {
  document.title = `Marking ${summary.title ?? ""}`;
  buildForm();
  const list = byId("students", HTMLSelectElement);
  list.append(...students.map(() => new Option()));
  list.addEventListener("input", () => showStudent(list.selectedIndex));
  byId("previous", HTMLElement).addEventListener("click", () => move(-1));
  byId("next", HTMLElement).addEventListener("click", () => move(1));
  byId("unmarked", HTMLElement).addEventListener("click", toNextUnmarked);
  byId("search", HTMLElement).addEventListener("input", onFind);
  document.addEventListener("keydown", onShortcut);
  window.addEventListener("beforeunload", onLeaving);
  const named = students.findIndex(({ id }) => `#${encodeURIComponent(id)}` === location.hash);
  showStudent(Math.max(0, named >= 0 ? named : students.findIndex(isUnmarked)));
  setTimeout(poll, POLL_MS);
}

startReview();
