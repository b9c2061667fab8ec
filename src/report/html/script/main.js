// Renders the page.

if (summary.title) {
  document.title = `${summary.title}: grading report`;
  byId("title", HTMLElement).replaceChildren(summary.title, summary.date ? quiet(` graded on ${summary.date}`) : "");
}
byId("partial", HTMLElement).hidden = !summary.partial;
byId("overview", HTMLElement).append(...overview());
byId("findings", HTMLElement).append(...findings());
connectDialog();
connectControls();
connectNavigation();
connectHistory();
refreshHeatmap();
