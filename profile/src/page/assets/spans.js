
// Every span of the trace, unpacked from what `timeline.rs` writes. A span is an index into flat arrays.
// Spans are numbered row by row, so a span's number is greater than that of the span around it.

const NONE = -1;

class Spans {
  static FIELDS = 5;
  static EXTRA_FIELDS = 6;

  constructor({ processes, descriptions, extras, locations }) {
    Object.assign(this, { processes, descriptions, extras, locations, rows: [] });
    const packedRows = processes.flatMap((process) => process.threads.flatMap((thread) => thread.rows));
    this.count = packedRows.reduce((sum, packed) => sum + packed.length, 0) / Spans.FIELDS;
    for (const field of ["starts", "ends", "ownTimes"]) this[field] = new Float64Array(this.count);
    for (const field of ["described", "symbols", "located", "rowNumbers", "outer", "extraAt"]) {
      this[field] = new Int32Array(this.count).fill(NONE);
    }
    for (const process of processes) {
      for (const thread of process.threads) this.unpackThread(thread, process);
    }
    for (let at = 0; at < extras.length; at += Spans.EXTRA_FIELDS) this.extraAt[extras[at]] = at;
    this.troubled = this.where((span) => this.troubleOf(span) !== "");
  }

  unpackThread(thread, process) {
    let above = null;
    thread.rows = thread.rows.map((packed) => (above = this.unpackRow(packed, above, thread, process)));
    const waits = thread.waits;
    thread.waits = { starts: [], ends: [], spans: [], timeBefore: [0] };
    for (const [start, end, span] of waits) {
      thread.waits.starts.push(start);
      thread.waits.ends.push(end);
      thread.waits.spans.push(span);
      thread.waits.timeBefore.push(thread.waits.timeBefore.at(-1) + end - start);
      this.ownTimes[span] -= end - start;
    }
  }

  unpackRow(packed, above, thread, process) {
    const first = this.rows.at(-1)?.last ?? 0;
    const row = { first, last: first + packed.length / Spans.FIELDS, thread, process };
    let [time, outer] = [0, above?.first];
    for (let span = first, at = 0; span < row.last; span++, at += Spans.FIELDS) {
      this.starts[span] = time += packed[at];
      this.ends[span] = time += packed[at + 1];
      this.ownTimes[span] = packed[at + 1];
      this.described[span] = packed[at + 2];
      this.symbols[span] = packed[at + 3];
      this.located[span] = packed[at + 4];
      this.rowNumbers[span] = this.rows.length;
      if (!above) continue;
      while (outer + 1 < above.last && this.starts[outer + 1] <= this.starts[span]) outer++;
      this.outer[span] = outer;
      this.ownTimes[outer] = Math.max(0, this.ownTimes[outer] - packed[at + 1]);
    }
    this.rows.push(row);
    return row;
  }

  /** The spans that pass `test`, in the order of their numbers. */
  where(test) {
    const found = [];
    for (let span = 0; span < this.count; span++) if (test(span)) found.push(span);
    return found;
  }

  /** What many spans share: `name`, `category`, `kind`, `op`, `changed`, `failed` and `unfinished`. */
  description(span) {
    return this.descriptions[this.described[span]];
  }

  rowOf(span) {
    return this.rows[this.rowNumbers[span]];
  }

  nameOf(span) {
    return names[this.description(span).name];
  }

  label(span) {
    const symbol = names[this.symbols[span]];
    return symbol ? `${this.nameOf(span)} @${symbol}` : this.nameOf(span);
  }

  troubleOf(span) {
    const { failed, unfinished } = this.description(span);
    if (unfinished) return "unfinished";
    return failed ? "failed" : "";
  }

  durationOf(span) {
    return this.ends[span] - this.starts[span];
  }

  /** How long the span's thread waited for other threads during the span. */
  waitingIn(span) {
    const { ends, timeBefore } = this.rowOf(span).thread.waits;
    return timeBefore[firstAbove(ends, this.ends[span])] - timeBefore[firstAbove(ends, this.starts[span])];
  }

  extra(span, field) {
    return this.extraAt[span] === NONE ? null : this.extras[this.extraAt[span] + field];
  }

  /** The ops before and after, or null. */
  opsOf(span) {
    const before = this.extra(span, 1);
    return before === null ? null : { before, after: this.extra(span, 2) };
  }

  cpuOf(span) {
    return this.extra(span, 3);
  }

  /** The span that started this task, on any thread. */
  starterOf(span) {
    return this.extra(span, 4) ?? NONE;
  }

  /** The span's `rewrites`, as the trace has them. */
  rewritesOf(span) {
    return this.extra(span, 5) ?? "";
  }

  /** The patterns and folds that the span has totals for. What the trace does not tell is null. */
  patternsOf(span) {
    const known = this.rowOf(span).process.rewrites;
    const number = (text) => (/^\d+$/.test(text) ? Number(text) : null);
    return this.rewritesOf(span).split(",").filter(Boolean).map((total) => {
      const [id, attempts = null, hits = null, time = null] = total.split(":").map(number);
      return { name: names[known[id]] ?? `rewrite ${id}`, attempts, hits, time };
    });
  }

  /** Calls `visit` on the spans inside `span` on its thread. */
  visitInner(span, visit) {
    const { thread } = this.rowOf(span);
    for (let number = this.rowNumbers[span] + 1; this.rows[number]?.thread === thread; number++) {
      const { first, last } = this.rows[number];
      let inner = firstAbove(this.starts, this.starts[span] - 1, first, last);
      for (; inner < last && this.starts[inner] < this.ends[span]; inner++) visit(inner);
    }
  }

  /** Whether `a` comes before `b` in time. Of two that start together, the outer one is first. */
  precedes(a, b) {
    return this.starts[a] === this.starts[b] ? a < b : this.starts[a] < this.starts[b];
  }
}

const spans = new Spans(timeline);
