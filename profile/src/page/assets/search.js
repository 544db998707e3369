
// The search. Typing and clicking a name are the same thing: a click writes a query, such as `name:"cse" @"f1"`.
// A query is a list of terms, and a span matches if it meets all of them.

/** One condition on a name. Its role, which may be empty, says where the name must stand. */
class Term {
  static PREFIXES = { "@": "symbol", "name:": "name", "pattern:": "pattern", "at:": "location", "process:": "process", "is:": "state" };
  static SYNTAX = /(@|name:|pattern:|at:|process:|is:)?(?:"((?:[^"\\]|\\.)*)"?|(\S+))/g;
  /** Each term is one bit of a 32-bit mask. */
  static MOST = 30;

  constructor(role, text, exact) {
    Object.assign(this, { role, text, exact, lowerCase: text.toLowerCase() });
  }

  static parseAll(query, exact) {
    // C++ names hold spaces, and one that is pasted whole needs no quotes.
    if (/\s/.test(query) && names.includes(query)) return [new Term("", query, exact)];
    const terms = [...query.matchAll(Term.SYNTAX)].map(([, prefix, quoted, word]) => {
      const role = Term.PREFIXES[prefix] ?? "";
      return quoted === undefined ? new Term(role, word, exact) : new Term(role, Term.unescape(quoted), true);
    });
    return terms.filter((term) => term.text !== "").slice(0, Term.MOST);
  }

  static unescape(quoted) {
    try {
      return JSON.parse(`"${quoted}"`);
    } catch {
      return quoted;
    }
  }

  /** The query for exactly these names, which are given by role: `{ name: "cse", symbol: "f1" }`. */
  static queryFor(subjects) {
    const prefixOf = (role) => Object.keys(Term.PREFIXES).find((prefix) => Term.PREFIXES[prefix] === role) ?? "";
    const given = Object.entries(subjects).filter(([, text]) => text);
    return given.map(([role, text]) => prefixOf(role) + JSON.stringify(text)).join(" ");
  }

  accepts(role, text) {
    if (!text || (this.role !== "" && this.role !== role)) return false;
    return this.exact ? text === this.text : text.toLowerCase().includes(this.lowerCase);
  }
}

class Search {
  constructor() {
    this.set("", false);
  }

  set(query, exact) {
    Object.assign(this, { query, exact, terms: Term.parseAll(query.trim(), exact) });
    this.isActive = this.terms.length > 0;
    /** For a span that matches by its totals of patterns, the time that those patterns took in it. */
    this.patternTimes = new Map();
    this.matches = this.isActive ? this.findMatches() : [];
    this.isMatch = new Uint8Array(spans.count).fill(this.isActive ? 0 : 1);
    for (const span of this.matches) this.isMatch[span] = 1;
  }

  /** The terms that pass `test`, one bit each. */
  maskWhere(test) {
    return this.terms.reduce((mask, term, bit) => (test(term) ? mask | (1 << bit) : mask), 0);
  }

  /** The terms that `text` meets in `role`. */
  mask(role, text) {
    return this.maskWhere((term) => term.accepts(role, text));
  }

  descriptionMask({ name, kind, failed, unfinished }) {
    const asPattern = kind === "Rewrite" ? this.mask("pattern", names[name]) : 0;
    const states = [failed && "failed", unfinished && "unfinished"];
    const asState = this.maskWhere((term) => term.role === "state" && states.includes(term.text));
    return this.mask("name", names[name]) | asPattern | asState;
  }

  findMatches() {
    const ofDescription = spans.descriptions.map((description) => this.descriptionMask(description));
    const ofSymbol = names.map((name) => this.mask("symbol", name));
    // A file's name is in every location, and a program's in every process, so these are searched only on request.
    const [locationTerms, processTerms] = ["location", "process"].map((role) => this.maskWhere((term) => term.role === role));
    const ofLocation = locationTerms ? spans.locations.map((text) => this.mask("location", text) & locationTerms) : [];
    const ofTotals = new Map(spans.processes.map((process) => [process, this.totalsMatcher(process)]));

    // A span without a symbol is in the function around it, and an attempt is also in the pass around it.
    // So `pattern:"P" name:"cse"` finds the attempts of P inside cse, though no span has both names.
    const [functionMasks, contextMasks] = [new Int32Array(spans.count), new Int32Array(spans.count)];
    const all = (1 << this.terms.length) - 1;
    const matches = [];
    for (const { first, last, process } of spans.rows) {
      const matchTotals = ofTotals.get(process);
      const ofProcess = this.mask("process", process.name) & processTerms;
      for (let span = first; span < last; span++) {
        const [outer, symbol] = [spans.outer[span], spans.symbols[span]];
        let own = ofDescription[spans.described[span]] | ofSymbol[symbol];
        if (locationTerms) own |= ofLocation[spans.located[span]];
        const inFunction = symbol || outer === NONE ? ofSymbol[symbol] : functionMasks[outer];
        const inContext = outer === NONE ? 0 : contextMasks[outer];
        functionMasks[span] = inFunction;
        contextMasks[span] = inContext | ofDescription[spans.described[span]];
        if (matchTotals && own !== all) own |= matchTotals(span);
        const isNamedAttempt = spans.description(span).kind === "Rewrite" && own !== ofSymbol[symbol];
        const met = own | inFunction | ofProcess | (isNamedAttempt ? inContext : 0);
        if (met === all && (own !== 0 || ofProcess === all)) matches.push(span);
      }
    }
    return matches;
  }

  /** A function from a span to the terms that its totals of patterns meet, or null if none can. */
  totalsMatcher(process) {
    const masks = Object.entries(process.rewrites).map(([id, name]) => [id, this.mask("pattern", names[name])]);
    const maskOfId = new Map(masks.filter(([, mask]) => mask !== 0));
    if (maskOfId.size === 0) return null;
    const wanted = new RegExp(`(?:^|,)(${[...maskOfId.keys()].join("|")}):[^:]*:[^:]*:(\\d*)`, "g");
    return (span) => {
      const totals = spans.rewritesOf(span);
      let [mask, time] = [0, 0];
      for (let found = wanted.exec(totals); found; found = wanted.exec(totals)) {
        mask |= maskOfId.get(found[1]);
        time += Number(found[2]);
      }
      if (mask !== 0) this.patternTimes.set(span, time);
      return mask;
    };
  }

  /** `processes`, if given, are the only ones to look in. */
  costliest(processes) {
    const allowed = new Set(processes ?? spans.processes);
    let [best, most] = [NONE, -1];
    // The spans around a failure fail with it, and the innermost is the cause.
    const seeksCause = this.terms.some((term) => term.role === "state");
    const around = new Set(seeksCause ? this.matches.flatMap((span) => [spans.outer[span], spans.starterOf(span)]) : []);
    for (const span of this.matches) {
      const cost = this.patternTimes.get(span) ?? spans.durationOf(span) - spans.waitingIn(span);
      if (cost > most && !around.has(span) && allowed.has(spans.rowOf(span).process)) [best, most] = [span, cost];
    }
    return best;
  }

  /** The match that follows `from` in time, or precedes it. It wraps around at the ends. */
  neighbour(from, forwards) {
    const precedes = (a, b) => (forwards ? spans.precedes(a, b) : spans.precedes(b, a));
    let [first, next] = [NONE, NONE];
    for (const span of this.matches) {
      if (first === NONE || precedes(span, first)) first = span;
      if (from !== NONE && precedes(from, span) && (next === NONE || precedes(span, next))) next = span;
    }
    return next === NONE ? first : next;
  }

  /** Such as "3 of 12". */
  summary(selected) {
    if (!this.isActive) return "";
    if (selected === NONE || !this.isMatch[selected]) return counted(this.matches.length, "span");
    const earlier = this.matches.reduce((count, span) => count + spans.precedes(span, selected), 0);
    return `${formatted(earlier + 1)} of ${formatted(this.matches.length)}`;
  }

  /**
   * The items of a table or chart that the search picks. `namesOf` gives an item's pairs of role and name.
   * A term that no item meets is about something else, so a search for a function leaves the passes alone.
   */
  pick(items, namesOf) {
    if (!this.isActive) return items;
    const masks = items.map((item) => namesOf(item).reduce((mask, [role, text]) => mask | this.mask(role, text), 0));
    const relevant = masks.reduce((all, mask) => all | mask, 0);
    return items.filter((_, at) => masks[at] === relevant);
  }
}

const search = new Search();

/** Selects the spans with these names, and brings the costliest into view; of `processes`, if they are given. */
function follow(subjects, processes) {
  dispatchEvent(new CustomEvent("follow", { detail: { query: Term.queryFor(subjects), processes } }));
}

/** A name that leads to its spans. */
function link(text, subjects, processes) {
  return element("button", { type: "button", className: "link", title: text, onclick: () => follow(subjects, processes) }, text);
}
