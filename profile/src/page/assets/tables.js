
// The report's tables: sortable, filtered by the search, and shown a few rows at a time.

class TableView {
  static FIRST_ROWS = 10;
  /** The columns that hold names of spans, each with its role in a search. */
  static ROLES = {
    pass: "name", name: "name", task: "name", nested_in: "name", analysis: "name", op: "name",
    function: "symbol", pattern: "pattern", other_pattern: "pattern", location: "location", process: "process",
  };

  constructor(table, parent) {
    this.table = table;
    this.shown = TableView.FIRST_ROWS;
    const hasValues = ({ at }) => table.rows.some((row) => row[at] !== null && row[at] !== "");
    const describe = (column, at) => ({ ...column, at, isText: column.unit === "Text", role: TableView.ROLES[column.name] });
    this.columns = table.columns.map(describe).filter(hasValues);
    this.texts = this.columns.filter((column) => column.isText);
    this.headings = this.columns.map((column) => {
      const button = element("button", { type: "button", onclick: () => this.sortBy(column) }, column.heading);
      return element("th", { className: column.isText ? "text" : "", scope: "col" }, button);
    });
    this.body = element("tbody");
    this.note = element("small");
    this.more = element("button", { type: "button", className: "more", onclick: () => this.showMore() }, "Show more");
    const grid = element("table", {}, element("thead", {}, element("tr", {}, this.headings)), this.body);
    const heading = element("h2", {}, table.title, this.note);
    parent.append(element("section", { id: `table-${table.name}` }, heading, element("div", { className: "scroll" }, grid), this.more));
    this.rows = [...table.rows];
  }

  sortBy(column) {
    const heading = this.headings[this.columns.indexOf(column)];
    const ascending = heading.ariaSort ? heading.ariaSort === "descending" : column.isText;
    for (const other of this.headings) other.ariaSort = null;
    heading.ariaSort = ascending ? "ascending" : "descending";
    const compare = column.isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => (a ?? -1) - (b ?? -1);
    this.rows.sort((a, b) => (ascending ? 1 : -1) * compare(a[column.at], b[column.at]));
    this.draw();
  }

  showMore() {
    this.shown *= 5;
    this.draw();
  }

  /** A name leads to the spans of its row: in "Passes on functions", to that pass on that function. */
  cell(row, { at, isText, role, unit }) {
    if (!isText) return element("td", {}, formatted(row[at], unit));
    const text = row[at] ?? "";
    if (!role || text === "") return element("td", { className: "text", title: text }, text);
    const ofRow = this.texts.filter((column) => column.role && column.name !== "nested_in");
    const subjects = Object.fromEntries(ofRow.map((column) => [column.role, row[column.at]]));
    return element("td", { className: "text" }, link(text, { ...subjects, [role]: text }));
  }

  draw() {
    const rows = search.pick(this.rows, (row) => this.texts.map(({ role, at }) => [role, row[at]]));
    const line = (row) => element("tr", {}, this.columns.map((column) => this.cell(row, column)));
    this.body.replaceChildren(...rows.slice(0, this.shown).map(line));
    this.more.hidden = rows.length <= this.shown;
    const omitted = this.table.omitted ? `; ${formatted(this.table.omitted)} smaller ones are left out` : "";
    const filtered = rows.length < this.rows.length ? ` that match, among ${formatted(this.rows.length)}` : "";
    this.note.textContent = `${formatted(Math.min(rows.length, this.shown))} of ${formatted(rows.length)}${filtered}${omitted}`;
  }
}
