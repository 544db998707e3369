
// The figures behind the charts. A merged trace may hold several pipelines, whose figures mean nothing when added up,
// so processes are grouped by the passes that they ran, and the charts show one group at a time.

class Pipeline {
  constructor(stages) {
    /** In the pipeline's order: `name`, `depth`, and `before` and `after` if ops were counted. */
    this.stages = stages;
    this.processes = [];
    this.work = 0;
    /** By symbol: `work`, the most `ops` that a pass found, the work of its `passes`, and their sum. */
    this.functions = new Map();
  }

  /** The trace's pipelines, the costliest first. */
  static findAll() {
    const bySignature = new Map();
    // For each span, the run of a pass and the function whose work it is part of.
    const owners = { runs: new Int32Array(spans.count), symbols: new Int32Array(spans.count) };
    for (const process of spans.processes) {
      const rows = process.threads.flatMap((thread) => thread.rows);
      const [first, last] = [rows[0]?.first ?? 0, rows.at(-1)?.last ?? 0];
      const stages = Pipeline.stagesAmong(first, last);
      const signature = JSON.stringify(stages.map(({ name, depth }) => [name, depth]));
      const pipeline = entry(bySignature, signature, () => new Pipeline(stages));
      if (pipeline.stages !== stages) stages.forEach((stage, at) => Pipeline.addOps(pipeline.stages[at], stage));
      pipeline.processes.push(process);
      for (let span = first; span < last; span++) pipeline.addWork(span, owners);
    }
    return [...bySignature.values()].sort((a, b) => b.work - a.work);
  }

  static addOps(stage, ops) {
    if (ops?.before === undefined) return;
    stage.before = (stage.before ?? 0) + ops.before;
    stage.after = (stage.after ?? 0) + ops.after;
  }

  /**
   * Folds one process's runs of passes into a tree with a node for each place in the pipeline. In
   * `func.func(cse,cse)` on ten functions, the ten tasks share their starter's node, which gets two children.
   */
  static stagesAmong(first, last) {
    const runs = [];
    for (let span = first; span < last; span++) {
      const { kind } = spans.description(span);
      if (kind === "Pass" || kind === "Pipeline") runs.push(span);
    }
    if (!runs.some((span) => spans.opsOf(span))) return [];
    runs.sort((a, b) => spans.starts[a] - spans.starts[b] || spans.ends[b] - spans.ends[a] || a - b);

    const root = { depth: -1, children: new Map() };
    const placed = new Map([[NONE, { node: root, nextPosition: 0 }]]);
    for (const span of runs) {
      const { name, kind } = spans.description(span);
      const starter = spans.starterOf(span) === NONE ? undefined : placed.get(spans.starterOf(span));
      if (starter && (kind === "Pipeline" || starter.node.name === name)) {
        placed.set(span, { node: starter.node, nextPosition: 0 });
        continue;
      }
      let outer = spans.outer[span];
      while (!placed.has(outer)) outer = spans.outer[outer];
      const around = starter ?? placed.get(outer);
      // What a pass runs inside itself depends on the input, so it is summed by name and not by position.
      // So are the passes of mlir-opt's nested pipelines, each of which is a task.
      const hasPosition = !starter && around.node.kind !== "Pass";
      const key = hasPosition ? `${around.nextPosition++} ${name}` : name;
      const node = entry(around.node.children, key, () => ({ name, kind, depth: around.node.depth + 1, children: new Map() }));
      if (kind === "Pass") Pipeline.addOps(node, spans.opsOf(span));
      placed.set(span, { node, nextPosition: 0 });
    }
    const flatten = (stages) => stages.flatMap((stage) => [stage, ...flatten(stage.inner)]);
    return flatten(Pipeline.joinGroups(root));
  }

  /**
   * A node's children, each with its own as `inner`. Passes in a row may run as a group named `canonicalize,cse`:
   * on all functions, and then each once more on the module. That is one stage for each pass, as in the report's
   * `pipeline` table; `analysis/pipeline.rs` has a worked case.
   */
  static joinGroups(node) {
    const stages = [...node.children.values()];
    return stages.filter((stage, at) => {
      const parts = (stage.inner = Pipeline.joinGroups(stage));
      const isGroup = stage.kind === "Pipeline" && /^[^(<]*[,{]/.test(names[stage.name]);
      const closingRuns = stages.slice(at + 1, at + 1 + parts.length);
      const isClosed = (part, place) => part.after !== undefined && closingRuns[place]?.name === part.name;
      if (!isGroup || !parts.every(isClosed)) return true;
      const countedAgain = parts.at(-1)?.after;
      parts.forEach(({ before, after }, place) =>
        Pipeline.addOps(closingRuns[place], { before: before - countedAgain, after: after - countedAgain }));
      return false;
    });
  }

  /** Gives the span's own time to its function and pass, by the rules of the report's tables. */
  addWork(span, owners) {
    const { kind } = spans.description(span);
    const outer = spans.starterOf(span) === NONE ? spans.outer[span] : NONE;
    const isPartOfOuter = outer !== NONE && (kind === "Rewrite" || kind === "TransformOp" || kind === "Other");
    const symbol = spans.symbols[span] || (outer === NONE ? 0 : owners.symbols[outer]);
    const outerRun = isPartOfOuter ? owners.runs[outer] : NONE;
    const run = kind === "Pass" ? span : outerRun;
    owners.symbols[span] = symbol;
    owners.runs[span] = run;

    const work = Math.max(spans.ownTimes[span], 0);
    this.work += work;
    if (symbol !== 0) {
      const sums = this.sumsOf(symbol);
      sums.work += work;
      if (spans.symbols[span]) sums.ops = Math.max(sums.ops, spans.opsOf(span)?.before ?? 0);
    }
    if (run !== NONE && owners.symbols[run] !== 0) {
      const [sums, pass] = [this.sumsOf(owners.symbols[run]), spans.description(run).name];
      sums.passWork += work;
      sums.passes.set(pass, (sums.passes.get(pass) ?? 0) + work);
    }
  }

  sumsOf(symbol) {
    return entry(this.functions, symbol, () => ({ name: names[symbol], work: 0, ops: 0, passWork: 0, passes: new Map() }));
  }

  /** The functions, the costliest first. */
  rankedFunctions() {
    return (this.ranked ??= [...this.functions.values()].sort((a, b) => b.work - a.work));
  }

  /** The functions that a pass ran on, by the work of those passes. */
  functionsWithPasses() {
    this.withPasses ??= this.rankedFunctions().filter(({ passes }) => passes.size > 0).sort((a, b) => b.passWork - a.passWork);
    return this.withPasses;
  }

  label() {
    const passes = this.stages.filter(({ depth }) => depth === 0).map(({ name }) => names[name]);
    const who = this.processes.length === 1 ? this.processes[0].name : counted(this.processes.length, "process", "processes");
    return `${who}, ${duration(this.work)}: ${passes.join(", ") || "no op counts"}`;
  }
}
