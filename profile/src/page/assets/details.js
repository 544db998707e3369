
// All that the trace says of the selected span.

class Details {
  static TOP_PATTERNS = 5;

  /** `reveal` goes to another span. */
  constructor(box, reveal) {
    Object.assign(this, { box, reveal, hint: [...box.children], shown: NONE });
  }

  draw(span) {
    if (span === this.shown && search.query === this.query) return;
    [this.shown, this.query] = [span, search.query];
    if (span === NONE) return this.box.replaceChildren(...this.hint);
    const [name, trouble] = [spans.nameOf(span), spans.troubleOf(span)];
    const badge = trouble ? element("span", { className: `badge ${trouble}` }, trouble) : [];
    const facts = Object.entries(this.facts(span)).filter(([, value]) => value);
    const list = facts.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
    this.box.replaceChildren(element("h3", {}, badge, link(name, { name })), element("dl", {}, list), ...this.patternTable(span));
  }

  facts(span) {
    const { category, op, changed } = spans.description(span);
    const { thread, process } = spans.rowOf(span);
    const [symbol, location] = [names[spans.symbols[span]], spans.locations[spans.located[span]]];
    const [ops, cpu, waiting, starter] = [spans.opsOf(span), spans.cpuOf(span), spans.waitingIn(span), spans.starterOf(span)];
    const linkTo = (other) =>
      other !== NONE && element("button", { type: "button", className: "link", onclick: () => this.reveal(other) }, spans.label(other));
    return {
      function: symbol && link(symbol, { symbol }),
      duration: `${duration(spans.durationOf(span))}, from ${duration(spans.starts[span], 6)}`,
      self: duration(Math.max(spans.ownTimes[span], 0)),
      waiting: waiting > 0 && duration(waiting),
      "CPU time": cpu !== null && duration(cpu),
      ops: ops && `${formatted(ops.before)} → ${formatted(ops.after)}`,
      changed: changed !== null && (changed ? "yes" : "no"),
      op: names[op],
      location: location && link(location, { location }),
      category: names[category],
      thread: thread.name,
      process: spans.processes.length > 1 && process.name,
      "started by": linkTo(starter),
      inside: starter === NONE && linkTo(Details.passAround(span)),
    };
  }

  /** The nearest pass or pipeline around a span, or else the span right around it. */
  static passAround(span) {
    for (let outer = spans.outer[span]; outer !== NONE; outer = spans.outer[outer]) {
      if (["Pass", "Pipeline"].includes(spans.description(outer).kind)) return outer;
    }
    return spans.outer[span];
  }

  /** The patterns tried in the span and in those inside it, the costliest first. */
  static patternsIn(span) {
    const [fromTotals, fromAttempts] = [new Map(), new Map()];
    const add = (sums, { name, attempts, hits, time }) => {
      const sum = entry(sums, name, () => ({ name, attempts: 0, hits: null, time: null }));
      sum.attempts += attempts;
      if (time !== null) sum.time += time;
      if (hits !== null) sum.hits += hits;
    };
    const addTotals = (from) => spans.rewritesOf(from) && spans.patternsOf(from).forEach((it) => add(fromTotals, it));
    addTotals(span);
    spans.visitInner(span, (inner) => {
      const { kind, changed } = spans.description(inner);
      if (kind !== "Rewrite") return addTotals(inner);
      add(fromAttempts, { name: spans.nameOf(inner), attempts: 1, hits: changed, time: spans.durationOf(inner) });
    });
    // A trace with both counts each attempt twice.
    const sums = fromTotals.size > 0 ? fromTotals : fromAttempts;
    return [...sums.values()].sort((a, b) => b.time - a.time || b.attempts - a.attempts);
  }

  patternTable(span) {
    const patterns = Details.patternsIn(span);
    if (patterns.length === 0) return [];
    // A pattern that was followed here is listed even if it is not among the costliest.
    const picked = search.pick(patterns, ({ name }) => [["pattern", name]]).slice(0, Details.TOP_PATTERNS);
    const shown = patterns.filter((pattern, rank) => rank < Details.TOP_PATTERNS || picked.includes(pattern));
    const line = ({ name, time, attempts, hits }) =>
      element("tr", {},
        element("td", { className: "text fill" }, link(name, { pattern: name })),
        [formatted(time, "Nanoseconds"), formatted(attempts), formatted(hits)].map((text) => element("td", {}, text)));
    const head = element("tr", {},
      element("th", { className: "text" }, `${shown.length} of ${counted(patterns.length, "pattern")}`),
      ["time", "tries", "hits"].map((text) => element("th", {}, text)));
    return [element("table", {}, head, shown.map(line))];
  }
}
