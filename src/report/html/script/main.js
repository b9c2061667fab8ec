// Renders the page.

byId("partial", HTMLElement).hidden = !summary.partial;
byId("overview", HTMLElement).append(...overview());
byId("findings", HTMLElement).append(...findings());
connectDialog();
connectControls();
connectNavigation();
connectHistory();
refreshHeatmap();
