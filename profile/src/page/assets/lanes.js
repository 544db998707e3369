
// Where each part of the timeline lies, and how it is painted. A row paints at most one span for each pixel and
// skips the rest by binary search, and only lanes in view are painted, so a frame's cost does not follow the trace's size.

class Lanes {
  static ROW = 18;
  static AXIS = 18;
  static COUNTER = 26;
  static MOST_OPEN_ROWS = 16;
  static MOST_IDLE_LANES = 64;
  static NARROWEST_LABEL = 24;

  constructor() {
    this.hues = spans.descriptions.map(({ name }) => hue(names[name]));
    // With many processes, each starts as one row, so that the whole build shows. One that failed starts open.
    const isCrowded = spans.processes.length > 1 && spans.rows.length > Lanes.MOST_OPEN_ROWS;
    const troubled = new Set(spans.troubled.map((span) => spans.rowOf(span).process));
    this.startsOpen = (process) => !isCrowded || troubled.has(process);
    /** The processes that were opened or closed since. */
    this.toggled = new Set();
    this.layOut();
  }

  isOpen(process) {
    return this.startsOpen(process) !== this.toggled.has(process);
  }

  layOut() {
    /** From top to bottom. Each has `y`, `height` and `paint`, and may have a `row`, a `counter` or a `process`. */
    this.all = [];
    this.height = Lanes.AXIS;
    for (const row of spans.rows) row.y = null;
    for (const process of spans.processes) {
      if (spans.processes.length > 1) this.add(Lanes.ROW + 4, (y) => this.paintProcessName(process, y), { process });
      if (!this.isOpen(process)) {
        this.addRow(process.threads[0].rows[0]);
        continue;
      }
      for (const thread of process.threads) this.addThread(thread);
      for (const name of Lanes.idleWorkers(process)) this.addIdle(name);
      for (const counter of process.counters) this.addCounter(counter, process);
    }
    this.bottoms = this.all.map(({ y, height }) => y + height);
  }

  /** A worker that ran nothing is not in the trace, which only gives the size of the pool. */
  static idleWorkers({ threads, poolSize }) {
    const own = threads.map(({ name }) => name).filter((name) => !name.startsWith("delegate's "));
    const missing = poolSize - own.length;
    const idle = [];
    for (let number = 1; idle.length < Math.min(missing, Lanes.MOST_IDLE_LANES); number++) {
      if (!own.includes(`worker ${number}`)) idle.push(`worker ${number}`);
    }
    return missing > idle.length ? [...idle, counted(missing - idle.length, "more worker")] : idle;
  }

  add(height, paint, subject) {
    this.all.push({ y: this.height, height, paint, ...subject });
    this.height += height;
  }

  addThread(thread) {
    if (thread.rows.length === 0) return this.addIdle(thread.name);
    this.add(Lanes.ROW, (y) => this.paintCaption(thread.name, y));
    for (const row of thread.rows) this.addRow(row);
  }

  addRow(row) {
    row.y = this.height;
    this.add(Lanes.ROW, () => this.paintRow(row), { row });
  }

  addIdle(name) {
    this.add(Lanes.ROW, (y) => {
      this.paintCaption(`${name}: never ran`, y);
      this.context.fillStyle = this.theme.line;
      this.context.fillRect(0, y + Lanes.ROW - 1, this.view.width, 1);
    });
  }

  addCounter(counter, process) {
    counter.peak = counter.values.reduce((a, b) => Math.max(a, b), 0);
    counter.end = Math.max(process.end, counter.times.at(-1));
    this.add(Lanes.ROW, (y) => this.paintCaption(`${counter.name}, peak ${formatted(counter.peak)}`, y));
    this.add(Lanes.COUNTER, (y) => this.paintCounter(counter, y), { counter });
  }

  at(y) {
    return y < Lanes.AXIS ? undefined : this.all[firstAbove(this.bottoms, y)];
  }

  /** A counter has no value before its first sample, or after its process has ended. */
  static valueAt({ times, values, end }, time) {
    return time > end ? undefined : values[firstAbove(times, time) - 1];
  }

  paint(context, view, top, height, selected) {
    const colours = ["text", "muted", "line", "panel", "accent", "faded", "failed", "unfinished", "bar-tone"];
    const theme = Object.fromEntries(colours.map((name) => [name, themeValue(name)]));
    Object.assign(this, { context, view, theme, hatching: Lanes.hatching(context, theme) });
    context.translate(0, -top);
    for (let at = firstAbove(this.bottoms, top); this.all[at]?.y < top + height; at++) this.all[at].paint(this.all[at].y);
    if (selected !== NONE && spans.rowOf(selected).y !== null) this.paintOutline(selected);
    context.translate(0, top);
    this.paintAxis();
  }

  static hatching(context, theme) {
    const tile = element("canvas", { width: 6, height: 6 });
    const pen = tile.getContext("2d");
    pen.fillStyle = theme.panel;
    pen.fillRect(0, 0, 6, 6);
    Object.assign(pen, { fillStyle: theme.muted, globalAlpha: 0.5 });
    for (let step = 0; step < 6; step++) pen.fillRect(step, 5 - step, 1, 1);
    return context.createPattern(tile, "repeat");
  }

  paintCaption(text, y) {
    this.context.fillStyle = this.theme.muted;
    this.context.fillText(fitted(this.context, text, this.view.width), 0, y + 10);
  }

  paintProcessName(process, y) {
    const { context, theme, view } = this;
    context.fillStyle = theme.faded;
    context.fillRect(0, y + 4, view.width, Lanes.ROW);
    context.fillStyle = theme.text;
    context.fillText(fitted(context, `${this.isOpen(process) ? "▾" : "▸"} ${process.name}`, view.width - 8), 4, y + 13.5);
  }

  /** The whole pixels that a span covers, within the view. */
  extent(span, narrowest = 1) {
    const left = Math.max(0, Math.floor(this.view.xOf(spans.starts[span])));
    return [left, Math.max(left + narrowest, Math.min(this.view.width, Math.floor(this.view.xOf(spans.ends[span]))))];
  }

  paintRow(row) {
    const labelled = new Set();
    this.paintBars(row, null, 1, labelled);
    // What is sought must show even where it shares a pixel with other spans.
    if (search.isActive) this.paintBars(row, search.matches, 2, labelled);
    this.paintBars(row, spans.troubled, 3, labelled);
    const waits = this.paintWaits(row);
    for (const span of labelled) this.paintLabel(span, row, waits);
  }

  /** Paints the row's spans in view, or only those in the sorted list `among`. */
  paintBars(row, among, narrowest, labelled) {
    const { context, view } = this;
    let span = firstAbove(spans.ends, view.start - 1, row.first, row.last);
    for (;;) {
      if (among) span = among[firstAbove(among, span - 1)] ?? row.last;
      if (span >= row.last || spans.starts[span] > view.end) return;
      const [left, right] = this.extent(span, narrowest);
      context.fillStyle = this.colourOf(span);
      context.fillRect(left, row.y, right - left - (right - left > 3 ? 1 : 0), Lanes.ROW - 1);
      if (right - left > Lanes.NARROWEST_LABEL) labelled.add(span);
      span = firstAbove(spans.ends, view.timeAt(right + 1), span + 1, row.last);
    }
  }

  colourOf(span) {
    const trouble = spans.troubleOf(span);
    if (trouble) return this.theme[trouble];
    return search.isMatch[span] ? `hsl(${this.hues[spans.described[span]]} ${this.theme["bar-tone"]})` : this.theme.faded;
  }

  /** Hatches the row where its thread waits, and returns those pixels. A strip of the span's colour stays. */
  paintWaits(row) {
    const { context, view } = this;
    const { starts, ends, spans: waiters } = row.thread.waits;
    const painted = [];
    context.fillStyle = this.hatching;
    for (let at = firstAbove(ends, view.start); starts[at] < view.end; ) {
      const [left, right] = [Math.max(0, view.xOf(starts[at])), Math.min(view.width, view.xOf(ends[at]))];
      const isInRow = waiters[at] >= row.first;
      if (isInRow && right - left >= 1) {
        context.fillRect(left, row.y + 2, right - left, Lanes.ROW - 3);
        painted.push([left, right]);
      }
      at = firstAbove(ends, view.timeAt(right + 1), at + 1);
    }
    return painted;
  }

  paintLabel(span, row, waits) {
    const { context, theme } = this;
    const [left, right] = this.extent(span);
    const trouble = spans.troubleOf(span);
    const text = fitted(context, trouble ? `${trouble}: ${spans.label(span)}` : spans.label(span), right - left - 7);
    const width = waits.length > 0 ? context.measureText(text).width + 6 : 0;
    if (text && waits.some(([from, to]) => from < left + width && to > left)) {
      // Letters are hard to read on hatching.
      context.fillStyle = trouble ? theme[trouble] : theme.panel;
      context.fillRect(left, row.y + 3, width, Lanes.ROW - 5);
    }
    context.fillStyle = search.isMatch[span] ? theme.text : theme.muted;
    if (trouble) context.fillStyle = theme.panel;
    context.fillText(text, left + 3, row.y + 9.5);
  }

  paintOutline(span) {
    if (spans.ends[span] < this.view.start || spans.starts[span] > this.view.end) return;
    const [left, right] = this.extent(span, 3);
    Object.assign(this.context, { strokeStyle: this.theme.text, lineWidth: 2 });
    this.context.strokeRect(left, spans.rowOf(span).y, right - left - 1, Lanes.ROW - 1);
  }

  paintCounter(counter, y) {
    const { context, view } = this;
    Object.assign(context, { fillStyle: this.theme.accent, globalAlpha: 0.5 });
    const { times, values, peak } = counter;
    const lastX = Math.min(view.width, view.xOf(counter.end));
    let sample = firstAbove(times, view.start);
    for (let x = Math.max(0, Math.floor(view.xOf(times[0]))); x < lastX; x++) {
      // A pixel shows the highest value in it, so that a short peak is not lost.
      let value = values[sample - 1] ?? 0;
      for (const until = view.timeAt(x + 1); times[sample] < until; sample++) value = Math.max(value, values[sample]);
      const height = (Math.max(value, 0) / (peak || 1)) * (Lanes.COUNTER - 2);
      context.fillRect(x, y + Lanes.COUNTER - height, 1, height);
    }
    context.globalAlpha = 1;
  }

  paintAxis() {
    const { context, view, theme } = this;
    context.fillStyle = theme.panel;
    context.fillRect(0, 0, view.width, Lanes.AXIS);
    const rough = (view.span * 100) / view.width;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
    context.fillStyle = theme.muted;
    for (let tick = Math.ceil(view.start / step); tick * step < view.end; tick++) {
      const [x, text] = [view.xOf(tick * step), duration(tick * step, 12)];
      context.fillRect(Math.floor(x), 2, 1, 12);
      if (x + 4 + context.measureText(text).width <= view.width) context.fillText(text, x + 4, 8);
    }
  }
}
