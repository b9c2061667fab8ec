// A student's files, with line numbers and simple highlighting.

/** A file is drawn when it is unfolded, and only the first few start so. */
const FILES_UNFOLDED = 3;
/** The browser lays out a block only when it comes near the screen. */
const BLOCK_LINES = 100;
const HASH_COMMENTS = new Set(["python", "shell", "sh", "bash", "make", "ruby", "perl", "r"]);
const KEYWORDS = new Set(`and as assert async await bool boolean break case catch char class const continue def default
  defer del do done double elif else enum esac except extends False false fi final finally float fn for from func function
  go goto if impl implements import in int interface is lambda let long loop match mut namespace new None not null nullptr
  or package pass private protected pub public raise range return short signed sizeof static struct switch template then
  this throw throws trait True true try type typedef union unsigned use using var void while with yield`.split(/\s+/));

/** @param {string} language */
function tokenPattern(language) {
  const comment = HASH_COMMENTS.has(language) ? /#.*/ : /\/\/.*|\/\*[^]*?(?:\*\/|$)/;
  const string = /"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
  const kinds = Object.entries({ comment, string, number: /\b\d[\w.]*/, word: /#?[\p{L}_][\p{L}\d_]*/u });
  return new RegExp(kinds.map(([kind, pattern]) => `(?<${kind}>${pattern.source})`).join("|"), "gu");
}

/**
 * The text as pieces, each with its class in the style sheet.
 * @param {string} text
 * @param {?string} language
 */
function highlighted(text, language) {
  /** @type {[text: string, kind: string][]} */
  const pieces = [];
  let end = 0;
  for (const found of language === null ? [] : text.matchAll(tokenPattern(language))) {
    const { comment, string, number, word } = found.groups ?? {};
    if (word && !KEYWORDS.has(word) && !word.startsWith("#")) continue;
    const kind = (comment && "comment") || (string && "string") || (number && "number") || "keyword";
    pieces.push([text.slice(end, found.index), ""], [found[0], kind]);
    end = found.index + found[0].length;
  }
  pieces.push([text.slice(end), ""]);
  return pieces;
}

/**
 * @param {string} text
 * @param {?string} language
 */
function codeListing(text, language) {
  /** @type {Child[][]} */
  const lines = [[]];
  for (const [piece, kind] of highlighted(text, language)) {
    piece.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      lines[lines.length - 1].push(part && kind ? element("span", { class: kind }, part) : part);
    });
  }
  const listing = element("div", { class: "listing" });
  lines.forEach((parts, index) => {
    if (index % BLOCK_LINES === 0) listing.append(element("div", {}));
    listing.lastElementChild?.append(element("div", { "data-line": `${index + 1}` }, element("code", {}, ...parts)));
  });
  return listing;
}

/** @param {Student} student */
function sourceFiles(student) {
  return /** @type {SourceFile[]} */ (shared[student.sources]).map(([name, language, text, isCut], index) => {
    if (text === null) return element("p", {}, name, quiet(isCut ? " is too large to show" : " is not text"));
    const file = element("details", { class: "source" },
      element("summary", {}, name, isCut && quiet(" (only its beginning)")));
    const draw = () => file.childElementCount === 1 && file.append(codeListing(text, language));
    file.open = index === 0 || (index < FILES_UNFOLDED && language !== null);
    if (file.open) draw();
    file.addEventListener("toggle", draw);
    return file;
  });
}
