// The browser's history: a reload keeps the heat map's controls, and Back closes the dialog.

/** The controls that are kept, by id. */
const CONTROLS = ["search", "filter", "problem"];

/** @param {string} id */
function control(id) {
  return id === "search" ? byId(id, HTMLInputElement) : byId(id, HTMLSelectElement);
}

function rememberControls() {
  const values = CONTROLS.map(control).map((one) => (one instanceof HTMLSelectElement ? one.selectedIndex : one.value));
  history.replaceState({ ...history.state, values }, "");
}

function restoreControls() {
  CONTROLS.map(control).forEach((one, index) => {
    const value = history.state?.values?.[index];
    if (one instanceof HTMLInputElement) one.value = value ?? "";
    // A group from a link is not among the choices after a reload.
    else one.selectedIndex = value < one.length ? value : 0;
  });
}

/** One entry serves every dialog. Taking it back on closing would race with the next opening. */
function addHistoryEntry() {
  if (!history.state?.isForDialog) history.pushState({ ...history.state, isForDialog: true }, "");
}

function onBack() {
  const dialog = byId("dialog", HTMLDialogElement);
  rememberControls();
  if (dialog.open) dialog.close();
  else if (!history.state.isForDialog) history.back();
}

function connectHistory() {
  restoreControls();
  // Safari limits how often the history may change, so this does not happen on each key.
  for (const id of CONTROLS) control(id).addEventListener("change", rememberControls);
  window.addEventListener("beforeunload", rememberControls);
  window.addEventListener("popstate", onBack);
}
