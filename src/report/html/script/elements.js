// Small pieces of the page. Text only ever becomes text nodes, so it cannot become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/** Any other verdict is shown by its first letter. */
const SYMBOLS = new Map([["AC", "✓"], ["PASS", "✓"], ["FLAKY", "~"], ["MISSING", "–"], ["UNCLEAR", "?"], ["ERROR", "!"]]);

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...present(children));
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
function card(title, ...children) {
  return element("section", { class: "card", "aria-label": title }, element("h2", {}, title), ...children);
}

/** @param {string} text */
function quiet(text) {
  return element("span", { class: "quiet" }, text);
}

/**
 * @param {string} text
 * @param {() => void} act
 */
function linkButton(text, act) {
  const button = element("button", { type: "button", class: "link" }, text);
  button.addEventListener("click", act);
  return button;
}

/** @param {Verdict} verdict */
function symbolOf(verdict) {
  return SYMBOLS.get(verdict.code) ?? verdict.code.charAt(0);
}

/** @param {Verdict} verdict */
function badge(verdict, text = verdict.code) {
  return element("span", { class: "badge", "data-verdict": verdict.code }, text);
}

/** @param {Rate} rate */
function rateBar([passed, total]) {
  if (total === 0) return quiet("0 / 0");
  // Rounding must not turn one failure in thousands into 100%.
  const percent = Math.min((100 * passed) / total, passed < total ? 99.9 : 100);
  const fill = element("span", { class: "fill" });
  fill.style.width = `${percent}%`;
  const figure = element("strong", {}, `${percent.toFixed(1)}%`);
  const track = element("span", { class: "track" }, fill);
  return element("span", { class: "rate" }, track, figure, quiet(`${passed} / ${total}`));
}

/**
 * @param {string[]} headings
 * @param {HTMLTableSectionElement} body
 */
function rateTable(headings, body) {
  const cells = headings.map((heading) => element("th", { scope: "col" }, heading));
  return element("table", { class: "rates" }, element("thead", {}, element("tr", {}, ...cells)), body);
}

/**
 * Puts the first few items in `parent`, and returns a button that adds more.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 */
function fillGradually(parent, items, draw) {
  const [atFirst, atOnce] = [5, 200];
  const button = element("button", { type: "button", class: "more" });
  /** @param {number} count */
  const add = (count) => {
    const start = parent.childElementCount;
    const added = items.slice(start, start + count).map(draw);
    parent.append(...added);
    const left = items.length - parent.childElementCount;
    button.textContent = left > atOnce ? `Show ${atOnce} more of ${left}` : `Show ${left} more`;
    button.hidden = left === 0;
    return added;
  };
  button.addEventListener("click", () => {
    // Move the focus, since the button may be removed.
    const [first] = add(atOnce);
    first.tabIndex = -1;
    first.focus();
  });
  add(atFirst);
  return button;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Child[]} draw
 */
function gradualList(items, draw) {
  const list = element("ul", { class: "list" });
  return element("div", {}, list, fillGradually(list, items, (item) => element("li", {}, ...draw(item))));
}
