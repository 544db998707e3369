
// A strip for the whole trace, with the part in view, the matches and the failures. A press moves the view.

class Minimap {
  static BINS = 1000;

  constructor(canvas, timelineView) {
    Object.assign(this, { canvas, view: timelineView.view });
    const binsOfState = (state) => this.binsOf(spans.troubled.filter((span) => spans.troubleOf(span) === state));
    [this.failed, this.unfinished] = ["failed", "unfinished"].map(binsOfState);
    const centre = (event) => {
      if (event.buttons !== 1) return;
      const { length, span } = this.view;
      timelineView.show((event.offsetX / canvas.clientWidth) * length - span / 2, span);
    };
    for (const type of ["pointerdown", "pointermove"]) canvas.addEventListener(type, centre);
  }

  /** For each thousandth of the trace, whether one of `list` runs in it. */
  binsOf(list) {
    const bins = new Uint8Array(Minimap.BINS);
    const binOf = (time) => Math.min(Math.floor((time / this.view.length) * Minimap.BINS), Minimap.BINS - 1);
    for (const span of list) bins.fill(1, binOf(spans.starts[span]), binOf(spans.ends[span]) + 1);
    return bins;
  }

  draw() {
    if (this.binned !== search.matches) [this.binned, this.matches] = [search.matches, this.binsOf(search.matches)];
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const context = prepare(this.canvas, width, height);
    const marks = [[this.matches, "accent", 2], [this.unfinished, "unfinished", height / 2], [this.failed, "failed", height / 2]];
    for (const [bins, colour, y] of marks) {
      context.fillStyle = themeValue(colour);
      bins.forEach((isSet, bin) => isSet && context.fillRect(Math.floor((bin * width) / Minimap.BINS), y, 2, height / 2 - 2));
    }
    const { start, span, length } = this.view;
    context.strokeStyle = themeValue("text");
    context.strokeRect((start / length) * width + 0.5, 0.5, Math.max((span / length) * width - 1, 2), height - 1);
  }
}
