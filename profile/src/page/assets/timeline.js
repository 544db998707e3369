
// The timeline: the stretch of time in view, the selected span, and the keys and gestures that change them.

/** The stretch of time in view, across `width` pixels. */
class View {
  static NARROWEST = 100;

  constructor() {
    this.length = spans.processes.reduce((end, process) => Math.max(end, process.end), View.NARROWEST);
    this.width = 1;
    this.set(0, this.length);
  }

  set(start, span) {
    this.span = clamp(span, View.NARROWEST, this.length);
    this.start = clamp(start, 0, this.length - this.span);
    this.end = this.start + this.span;
  }

  xOf(time) {
    return ((time - this.start) / this.span) * this.width;
  }

  timeAt(x) {
    return this.start + (x / this.width) * this.span;
  }
}

class Timeline {
  /** A span that is followed is zoomed to, unless it is this many pixels wide already. */
  static WIDE_ENOUGH = 40;
  /** A press that moves further than this many pixels is a drag, not a click. */
  static CLICK_SLACK = 3;

  /** `onChange` is called after the view or the selection has changed. */
  constructor(box, onChange) {
    Object.assign(this, { box, onChange, canvas: box.querySelector("canvas"), selected: NONE });
    this.view = new View();
    this.lanes = new Lanes();
    this.listenToKeys();
    this.listenToPointer();
  }

  /** Opens or closes these processes, and leaves the others as they started. */
  setToggled(processes) {
    this.lanes.toggled = new Set(spans.processes.length > 1 ? processes : []);
    this.lanes.layOut();
    this.box.firstElementChild.style.height = `${this.lanes.height + 2}px`;
  }

  toggle(process) {
    const toggled = new Set(this.lanes.toggled);
    if (!toggled.delete(process)) toggled.add(process);
    this.setToggled(toggled);
  }

  draw() {
    const { clientWidth: width, clientHeight: height, scrollTop: top } = this.box;
    this.view.width = Math.max(width, 1);
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.lanes.paint(prepare(this.canvas, width, height), this.view, top, height, this.selected);
  }

  show(start, span) {
    this.view.set(start, span);
    this.draw();
    this.onChange();
  }

  showAll() {
    this.show(0, this.view.length);
  }

  pan(share) {
    this.show(this.view.start + share * this.view.span, this.view.span);
  }

  zoomAround(pivot, factor) {
    const { start, span } = this.view;
    const newSpan = Math.max(span * factor, View.NARROWEST);
    this.show(pivot - ((pivot - start) / span) * newSpan, newSpan);
  }

  /** Zooms around the middle of the view, and then moves as little as keeps the selection in it. */
  zoom(factor) {
    const span = Math.max(this.view.span * factor, View.NARROWEST);
    const start = this.view.start + (this.view.span - span) / 2;
    this.show(this.selected === NONE ? start : this.startThatShowsSelection(start, span), span);
  }

  /** The start nearest to `start` at which the view holds the selection, or else lies within it. */
  startThatShowsSelection(start, span) {
    const margin = clamp((span - spans.durationOf(this.selected)) / 2, 0, 0.1 * span);
    const atLeftEdge = spans.starts[this.selected] - margin;
    const atRightEdge = spans.ends[this.selected] + margin - span;
    return clamp(start, Math.min(atLeftEdge, atRightEdge), Math.max(atLeftEdge, atRightEdge));
  }

  /** Selects a span, and scrolls and pans to it. */
  select(span) {
    this.selected = span;
    if (span === NONE) return this.show(this.view.start, this.view.span);
    this.scrollToSelection();
    this.show(this.startThatShowsSelection(this.view.start, this.view.span), this.view.span);
  }

  scrollToSelection() {
    const row = spans.rowOf(this.selected);
    if (row.y === null) this.toggle(row.process);
    const { y, thread } = row;
    const { scrollTop, clientHeight } = this.box;
    if (y >= scrollTop + Lanes.AXIS && y + Lanes.ROW <= scrollTop + clientHeight) return;
    // The names of the thread and the process come into view too, if they are near enough.
    this.box.scrollTop = Math.max(thread.rows[0].y - 3 * Lanes.ROW - 4, y + 3 * Lanes.ROW - clientHeight);
  }

  /** Selects a span, and zooms if it is too narrow to read or too wide to see whole. */
  reveal(span) {
    const { view } = this;
    if (span !== NONE) {
      const length = spans.durationOf(span);
      const isReadable = length <= view.span && (length / view.span) * view.width >= Timeline.WIDE_ENOUGH;
      if (!isReadable) view.set(spans.starts[span] - length, 3 * length);
    }
    this.select(span);
  }

  fitSelection() {
    if (this.selected === NONE) return;
    const length = spans.durationOf(this.selected);
    this.show(spans.starts[this.selected] - 0.05 * length, 1.1 * length);
  }

  goToMatch(forwards) {
    if (search.matches.length > 0) this.reveal(search.neighbour(this.selected, forwards));
  }

  /** Moves the selection by some rows, or by some spans along its row. */
  move(rows, steps) {
    if (spans.count === 0) return;
    const from = this.selected;
    const rowNumber = from === NONE ? 0 : clamp(spans.rowNumbers[from] + rows, 0, spans.rows.length - 1);
    const { first, last } = spans.rows[rowNumber];
    const time = from === NONE ? this.view.start : spans.starts[from];
    const isSameRow = from >= first && from < last;
    this.select(clamp(isSameRow ? from + steps : firstAbove(spans.ends, time, first, last), first, last - 1));
  }

  laneAt(y) {
    return y < Lanes.AXIS ? undefined : this.lanes.at(y + this.box.scrollTop);
  }

  spanAt(x, y) {
    const row = this.laneAt(y)?.row;
    if (!row) return NONE;
    // A span right under the pointer wins. Failing that, a near one will do, as many are a pixel wide.
    for (const slack of [0, 3]) {
      const span = firstAbove(spans.ends, this.view.timeAt(x - slack), row.first, row.last);
      if (span < row.last && spans.starts[span] <= this.view.timeAt(x + slack)) return span;
    }
    return NONE;
  }

  describeAt(x, y) {
    const [counter, span, time] = [this.laneAt(y)?.counter, this.spanAt(x, y), this.view.timeAt(x)];
    const value = counter && Lanes.valueAt(counter, time);
    if (value !== undefined) return `${counter.name}: ${formatted(value)}`;
    if (span === NONE) return null;
    const { starts, ends } = spans.rowOf(span).thread.waits;
    const isWaiting = starts[firstAbove(ends, time)] <= time;
    const notes = [duration(spans.durationOf(span)), spans.troubleOf(span), isWaiting && "waiting for other threads here"];
    return `${spans.label(span)}: ${notes.filter(Boolean).join(", ")}`;
  }

  listenToKeys() {
    const keys = {
      w: () => this.zoom(0.5),
      s: () => this.zoom(2),
      a: () => this.pan(-0.2),
      d: () => this.pan(0.2),
      0: () => this.showAll(),
      n: (event) => this.goToMatch(!event.shiftKey),
      enter: () => this.fitSelection(),
      arrowleft: () => this.move(0, -1),
      arrowright: () => this.move(0, 1),
      arrowup: () => this.move(-1, 0),
      arrowdown: () => this.move(1, 0),
    };
    addEventListener("keydown", (event) => {
      const key = event.key.toLowerCase();
      // Letters work anywhere but in a field. Enter and the arrows have other uses outside the timeline.
      const isOurs = key.length === 1 ? !event.target.matches?.("input[type=search], select") : event.target === this.box;
      if (!isOurs || !keys[key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[key](event);
    });
  }

  listenToPointer() {
    const { canvas, view } = this;
    this.box.addEventListener("scroll", () => this.draw());
    const onWheel = (event) => {
      if (event.ctrlKey || event.metaKey) this.zoomAround(view.timeAt(event.offsetX), Math.exp(event.deltaY / 200));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX / view.width);
      else return;
      event.preventDefault();
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });

    let press = null;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      press = { x: event.clientX, start: view.start, isDrag: false };
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!press || event.buttons !== 1) return;
      const moved = event.clientX - press.x;
      press.isDrag ||= Math.abs(moved) > Timeline.CLICK_SLACK;
      if (press.isDrag) this.show(press.start - (moved / view.width) * view.span, view.span);
    });
    canvas.addEventListener("click", (event) => {
      const wasDrag = press?.isDrag;
      press = null;
      if (wasDrag) return;
      const process = this.laneAt(event.offsetY)?.process;
      if (process) this.toggle(process);
      else this.selected = this.spanAt(event.offsetX, event.offsetY);
      this.show(view.start, view.span);
    });
    canvas.addEventListener("dblclick", () => this.fitSelection());
    addTooltip(canvas, (x, y) => this.describeAt(x, y));
  }
}
