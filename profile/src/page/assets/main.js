
// Builds the views, and connects them to the search, the theme and the address.

class App {
  constructor() {
    showOverview();
    byId("timeline-section").hidden = spans.count === 0;
    this.address = new Address(() => this.state());
    this.timeline = new Timeline(byId("timeline"), () => this.timelineChanged());
    this.minimap = new Minimap(byId("minimap"), this.timeline);
    this.details = new Details(byId("details"), (span) => this.timeline.reveal(span));
    this.pipelines = Pipeline.findAll();
    this.sizes = new SizeChart(byId("sizes"));
    // The size chart is last, since its width depends on which of the others are shown.
    this.charts = [new HeatMap(byId("heat")), new Stages(byId("stages")), this.sizes];
    const tables = report.tables.filter(({ name, rows }) => name !== "summary" && rows.length > 0);
    this.tables = tables.map((table) => new TableView(table, byId("tables")));
    this.flame = new Flame(byId("flame"));

    byId("pipeline").replaceChildren(...this.pipelines.map((pipeline) => element("option", {}, pipeline.label())));
    byId("pipeline-choice").hidden = this.pipelines.length < 2;
    this.listenToSearch();
    this.listenToControls();
    this.restore(Address.read());
  }

  state() {
    const { view, selected, lanes } = this.timeline;
    const pipeline = byId("pipeline").selectedIndex;
    return {
      search: search.query,
      exact: search.exact ? 1 : "",
      from: view.span < view.length ? Math.round(view.start) : "",
      to: view.span < view.length ? Math.round(view.end) : "",
      span: selected === NONE ? "" : selected,
      toggled: [...lanes.toggled].map((process) => spans.processes.indexOf(process)).join("."),
      pipeline: pipeline > 0 ? pipeline : "",
      theme: this.chosenTheme,
    };
  }

  restore(state) {
    const below = (limit, text) => (/^\d+$/.test(text) && Number(text) < limit ? Number(text) : null);
    this.chosenTheme = ["light", "dark"].includes(state.theme) ? state.theme : "";
    this.applyTheme();
    byId("pipeline").selectedIndex = below(this.pipelines.length, state.pipeline) ?? 0;
    byId("exact").checked = state.exact === "1";
    const toggled = (state.toggled ?? "").split(".").map((text) => spans.processes[below(Infinity, text)]);
    this.timeline.setToggled(toggled.filter(Boolean));
    const from = below(Infinity, state.from) ?? 0;
    this.timeline.view.set(from, (below(Infinity, state.to) ?? Infinity) - from);
    this.timeline.selected = below(spans.count, state.span) ?? NONE;
    if (this.timeline.selected !== NONE) this.timeline.scrollToSelection();
    this.setQuery(state.search ?? "");
  }

  applyTheme() {
    const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    document.documentElement.dataset.theme = this.chosenTheme || preferred;
  }

  setQuery(query) {
    if (byId("search").value !== query) byId("search").value = query;
    search.set(query, byId("exact").checked);
    for (const view of [...this.tables, this.flame]) view.draw();
    this.drawCharts(this.charts);
    this.timeline.draw();
    this.timelineChanged();
  }

  follow({ query, processes }) {
    this.address.step(() => {
      this.setQuery(query);
      this.timeline.reveal(search.costliest(processes));
    });
    byId("timeline-section").scrollIntoView({ block: "nearest" });
    byId("timeline").focus({ preventScroll: true });
  }

  drawCharts(charts) {
    const pipeline = this.pipelines[byId("pipeline").selectedIndex] ?? new Pipeline([]);
    for (const chart of charts) chart.draw(pipeline);
  }

  drawCanvases() {
    this.timeline.draw();
    this.minimap.draw();
    this.drawCharts([this.sizes]);
  }

  timelineChanged() {
    const { view, selected } = this.timeline;
    this.minimap.draw();
    this.details.draw(selected);
    byId("view").textContent = `Showing ${duration(view.span)} from ${duration(view.start, 6)}`;
    // Counting takes a walk over the matches, which a drag should not pay for at each frame.
    if (this.counted?.selected !== selected || this.counted.matches !== search.matches) {
      this.counted = { selected, matches: search.matches };
      byId("count").textContent = search.summary(selected);
    }
    for (const id of ["previous", "next"]) byId(id).disabled = search.matches.length === 0;
    this.address.update();
  }

  listenToSearch() {
    const box = byId("search");
    const goToMatch = (forwards) => {
      this.timeline.goToMatch(forwards);
      byId("timeline-section").scrollIntoView({ block: "nearest" });
    };
    for (const input of [box, byId("exact")]) input.addEventListener("input", () => this.setQuery(box.value));
    box.addEventListener("keydown", (event) => event.key === "Enter" && goToMatch(!event.shiftKey));
    byId("next").addEventListener("click", () => goToMatch(true));
    byId("previous").addEventListener("click", () => goToMatch(false));
    addEventListener("follow", (event) => this.follow(event.detail));
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") {
        this.timeline.selected = NONE;
        this.setQuery("");
      } else if (event.key === "/" && event.target !== box) {
        event.preventDefault();
        box.focus();
        box.select();
      }
    });
  }

  listenToControls() {
    byId("zoom-in").addEventListener("click", () => this.timeline.zoom(0.5));
    byId("zoom-out").addEventListener("click", () => this.timeline.zoom(2));
    byId("show-all").addEventListener("click", () => this.timeline.showAll());
    byId("pipeline").addEventListener("change", () => {
      this.drawCharts(this.charts);
      this.address.update();
    });
    byId("theme").addEventListener("click", () => {
      this.chosenTheme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
      this.applyTheme();
      this.drawCanvases();
      this.address.update();
    });
    addEventListener("popstate", () => this.restore(Address.read()));
    addEventListener("resize", () => {
      this.drawCanvases();
      this.flame.draw();
    });
  }
}

new App();
