// The fields for one student's marks, and the comments that were used before.

const COMMENTS_OFFERED = 6;
const FIELD_LABELS = new Map([
  ["add", "Add or take points"], ["comment", "Comment"], ["score", "Set the score"], ["due", "Extend to"],
  ["submitted", "Handed in at"], ["group", "Group"],
]);

/** @type {Map<Field, HTMLInputElement | HTMLTextAreaElement>} */
const inputs = new Map();

/** @param {Field} field */
function fieldLabel({ problem, column, points }) {
  if (points !== null) return `${column} (out of ${points})`;
  return (FIELD_LABELS.get(column) ?? column) + (problem === null ? "" : ` of ${problem}`);
}

function buildForm() {
  for (const field of pageData.marks.fields.filter(({ column }) => column !== "checked")) {
    const isTime = ["due", "submitted"].includes(field.column);
    const input = field.column === "comment"
      ? element("textarea", {})
      : element("input", { type: "text", autocomplete: "off", class: isTime || field.column === "group" ? "wide" : "" });
    if (isTime) input.placeholder = "2026-10-05 23:59";
    if (field.points !== null) input.inputMode = "decimal";
    input.addEventListener("input", () => {
      noteEdit(shownStudent(), field, input.value);
      if (field.column === "comment") drawEarlierComments();
    });
    input.addEventListener("change", sendEdits);
    input.addEventListener("blur", () => {
      session.typing = undefined;
      drawFields();
    });
    inputs.set(field, input);
    const isUsual = field.points !== null || ["add", "comment"].includes(field.column);
    byId(isUsual ? "fields" : "more-fields", HTMLElement).append(element("label", { class: "field" }, fieldLabel(field), input));
  }
}

function drawFields() {
  const student = shownStudent();
  for (const [field, input] of inputs) {
    const [edit, saved] = [editOf(student, field), savedFor(student).cells[field.key] ?? ""];
    input.setAttribute("aria-invalid", `${Boolean(edit?.fault)}`);
    // Saving tidies the text, as from "7." to "7", which must not disturb the typing.
    const isTyping = input === document.activeElement && session.lastSave === saveKey(student, field, saved);
    if (!isTyping && input.value !== (edit?.text ?? saved)) input.value = edit?.text ?? saved;
  }
}

/** Offers the lines of all comments, commonest first, that match the line being typed. */
function drawEarlierComments() {
  const [field, box] = [...inputs].find(([{ column }]) => column === "comment") ?? [];
  if (!field || !box) return;
  const own = box.value.split("\n");
  /** @type {Map<string, number>} */
  const uses = new Map();
  for (const student of students) {
    const lines = (savedFor(student).cells[field.key] ?? "").split("\n");
    for (const line of student === shownStudent() ? [] : lines) uses.set(line, (uses.get(line) ?? 0) + 1);
  }
  const last = own[own.length - 1];
  const begun = uses.has(last) ? "" : last;
  const words = searchable(begun).split(/\s+/);
  const offered = [...uses.keys()]
    .filter((line) => line.trim() && !own.includes(line) && words.every((word) => searchable(line).includes(word)))
    .sort((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0));
  const buttons = offered.slice(0, COMMENTS_OFFERED).map((line) => {
    const button = element("button", { type: "button" }, line);
    button.addEventListener("click", () => {
      box.value = [...own.slice(0, begun === last ? -1 : undefined), line].join("\n");
      box.dispatchEvent(new Event("input"));
      box.focus();
    });
    return element("li", {}, button);
  });
  drawIfChanged("earlier", buttons, box.value);
}

/**
 * Leaves equal content in place, so that a redraw takes no button from under a click or the focus.
 * @param {string} id
 * @param {Child[]} children
 * @param {string} [state] What the content depends on besides its text.
 */
function drawIfChanged(id, children, state = "") {
  const [parent, nodes] = [byId(id, HTMLElement), present(children)];
  const drawn = JSON.stringify([state, shownStudent().id, nodes.map((node) => (node instanceof Node ? node.textContent : node))]);
  if (parent.dataset.drawn !== drawn) parent.replaceChildren(...nodes);
  parent.dataset.drawn = drawn;
}
