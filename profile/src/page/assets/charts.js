
// The heat map, the size chart and the op counts of one pipeline. A chart for which the trace has no data is hidden.

const symbolOfFunction = ({ name }) => [["symbol", name]];

class HeatMap {
  static PASSES = 10;
  static FUNCTIONS = 15;
  /** With more passes than this, the map takes the whole width of the page. */
  static PASSES_IN_A_THIRD = 4;

  constructor(box) {
    this.box = box;
  }

  draw(pipeline) {
    const functions = pipeline.functionsWithPasses();
    const section = this.box.parentElement;
    section.hidden = functions.length === 0;
    // The functions that the search picks come first, and the costliest others stay for comparison.
    const picked = new Set(search.pick(functions, symbolOfFunction).slice(0, HeatMap.FUNCTIONS));
    const shown = [...new Set([...picked, ...functions.slice(0, HeatMap.FUNCTIONS)])].slice(0, HeatMap.FUNCTIONS);
    const totals = new Map();
    for (const { passes } of shown) passes.forEach((work, pass) => totals.set(pass, (totals.get(pass) ?? 0) + work));
    const passes = [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a)).slice(0, HeatMap.PASSES);
    section.classList.toggle("wide", passes.length > HeatMap.PASSES_IN_A_THIRD);
    const most = Math.max(1, ...shown.flatMap((it) => passes.map((pass) => it.passes.get(pass) ?? 0)));

    const cell = (symbol, name, work) => {
      if (work === undefined) return element("td", {}, formatted(null));
      const button = Object.assign(link(duration(work), { name, symbol }, pipeline.processes), { title: `${name} @${symbol}` });
      const node = element("td", {}, button);
      node.style.background = `color-mix(in srgb, var(--hot) ${48 * Math.sqrt(work / most)}%, transparent)`;
      return node;
    };
    const line = (sums) =>
      element("tr", { className: picked.has(sums) ? "" : "dim" },
        element("th", { className: "text" }, link(sums.name, { symbol: sums.name }, pipeline.processes)),
        passes.map((pass) => cell(sums.name, names[pass], sums.passes.get(pass))));
    const headings = passes.map((pass) => element("th", {}, link(names[pass], { name: names[pass] }, pipeline.processes)));
    this.box.replaceChildren(element("table", {}, element("tr", {}, element("td"), headings), shown.map(line)));
  }
}

class SizeChart {
  static MARGIN = { left: 52, right: 16, top: 16, bottom: 22 };
  static REACH = 8;

  constructor(canvas) {
    this.canvas = canvas;
    this.points = [];
    this.outliers = new Set(recordsOf("outliers").map((row) => row.function));
    byId("outlier-key").hidden = this.outliers.size === 0;
    addTooltip(canvas, (x, y) => {
      const near = this.pointNear(x, y);
      canvas.style.cursor = near ? "pointer" : "";
      return near && `${near.name}: ${counted(near.ops, "op")}, ${duration(near.work)}`;
    });
    canvas.addEventListener("click", (event) => {
      const near = this.pointNear(event.offsetX, event.offsetY);
      if (near) follow({ symbol: near.name }, this.processes);
    });
  }

  pointNear(x, y) {
    let [nearest, least] = [null, SizeChart.REACH];
    for (const point of this.points) {
      const distance = Math.hypot(point.x - x, point.y - y);
      if (distance < least) [nearest, least] = [point, distance];
    }
    return nearest;
  }

  /** A logarithmic scale over whole powers of ten. */
  scale(field, from, to) {
    const extreme = (pick) => Math.log10(this.points.map((point) => point[field]).reduce((a, b) => pick(a, b)));
    const [low, high] = [Math.floor(extreme(Math.min)), Math.floor(extreme(Math.max)) + 1];
    const ticks = Array.from({ length: high - low + 1 }, (_, step) => 10 ** (low + step));
    return { ticks, at: (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from) };
  }

  draw(pipeline) {
    this.processes = pipeline.processes;
    const sized = pipeline.rankedFunctions().filter(({ ops }) => ops > 0);
    this.points = sized.map(({ name, ops, work }) => ({ name, ops, work: Math.max(work, 1) }));
    this.canvas.parentElement.hidden = this.points.length === 0;
    if (this.points.length === 0) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const { left, right, top, bottom } = SizeChart.MARGIN;
    const context = prepare(this.canvas, width, height);
    const [x, y] = [this.scale("ops", left, width - right), this.scale("work", height - bottom, top)];
    context.fillStyle = themeValue("line");
    for (const ops of x.ticks) context.fillRect(x.at(ops), top, 1, height - top - bottom);
    for (const work of y.ticks) context.fillRect(left, y.at(work), width - left - right, 1);
    Object.assign(context, { fillStyle: themeValue("muted"), strokeStyle: themeValue("muted"), textAlign: "right" });
    const short = (ops) => ops.toLocaleString("en-US", { notation: "compact" });
    for (const ops of x.ticks) context.fillText(`${short(ops)} ops`, x.at(ops) + right, height - 8);
    for (const work of y.ticks) context.fillText(duration(work), left - 6, y.at(work));

    const medianRate = Float64Array.from(this.points, ({ ops, work }) => work / ops).sort()[this.points.length >> 1];
    context.save();
    context.beginPath();
    context.rect(left, top, width - left - right, height - top - bottom);
    context.clip();
    context.beginPath();
    for (const ops of x.ticks) context.lineTo(x.at(ops), y.at(ops * medianRate));
    context.stroke();
    context.restore();

    for (const point of this.points) Object.assign(point, { x: x.at(point.ops), y: y.at(point.work) });
    this.drawPoints(context, width);
  }

  drawPoints(context, width) {
    const picked = search.pick(this.points, symbolOfFunction);
    const [usual, hot] = [themeValue("accent"), themeValue("hot")];
    const dot = ({ x, y }) => context.fillRect(x - 2.5, y - 2.5, 5, 5);
    context.fillStyle = themeValue("line");
    if (picked.length < this.points.length) this.points.forEach(dot);
    context.globalAlpha = 0.75;
    for (const point of picked) {
      context.fillStyle = this.outliers.has(point.name) ? hot : usual;
      dot(point);
    }
    const [slowest] = picked;
    if (!slowest) return;
    const isOnRight = slowest.x > width / 2;
    Object.assign(context, { globalAlpha: 1, fillStyle: themeValue("text"), textAlign: isOnRight ? "right" : "left" });
    context.fillText(fitted(context, slowest.name, width / 2 - 60), slowest.x + (isOnRight ? -6 : 6), slowest.y - 8);
  }
}

class Stages {
  static MOST = 1000;

  constructor(box) {
    this.box = box;
  }

  draw({ stages, processes }) {
    this.box.parentElement.hidden = stages.length === 0;
    const most = stages.reduce((ops, { before = 0, after = 0 }) => Math.max(ops, before, after), 1);
    const picked = new Set(search.pick(stages, ({ name }) => [["name", names[name]]]));
    const bar = (className, ops) => element("div", { className, style: `width: ${(100 * ops) / most}%` });
    const line = (stage) => {
      const { kind, depth, before, after } = stage;
      const name = names[stage.name];
      const title = element("td", { className: "text fill", style: `padding-left: ${8 + 12 * depth}px` }, link(name, { name }, processes));
      const row = element("tr", { className: picked.has(stage) ? "" : "dim" }, title);
      if (kind === "Pipeline") title.colSpan = 3;
      else if (before === undefined) row.append(element("td", { colSpan: 2, className: "muted" }, "not counted"));
      else {
        row.append(element("td", { className: "bars" }, bar("before", before), bar("after", after)));
        row.append(element("td", {}, `${formatted(before)} → ${formatted(after)}`));
      }
      return row;
    };
    const omitted = stages.length - Stages.MOST;
    const note = omitted > 0 ? element("caption", { className: "muted" }, `${formatted(omitted)} later passes are left out`) : [];
    this.box.replaceChildren(element("table", {}, note, stages.slice(0, Stages.MOST).map(line)));
  }
}
