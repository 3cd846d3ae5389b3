// A table of rows to choose from, a page at a time.

const PAGE = 100;
const ifDefined = (value, format) => (Number.isNaN(value) ? "" : format(value));

function textOrder() {
  const ranks = [];
  const { compare } = new Intl.Collator("en", { numeric: true });
  [...content.labels.keys()]
    .sort((a, b) => compare(content.labels[a], content.labels[b]))
    .forEach((item, rank) => (ranks[item] = rank.toString(36).padStart(6, "0")));
  return ({ elements }) => elements.map((element) => element.map((item) => ranks[item])).join(" ");
}

// A column has a `name`, a `view` of a row, a `style` and maybe a `tip`. If it sorts, `order` makes the
// function that gives a row's key.
const patternColumn = (name) => ({ name, rises: true, order: textOrder, view: (p) => shortPatternView(p.elements) });
const numberColumn = (name, tip, key, view, style = "") => ({
  name,
  tip,
  style: `number ${style}`,
  order: () => key,
  view: (p) => ifDefined(key(p), (value) => view(value, p)),
});
const withBar = (text, share, colour) => [text, bar(share, colour)];

class PatternTable {
  // `choose` is given a row, and whether the reader asked for it.
  constructor(table, columns, choose, onTurn) {
    Object.assign(this, { columns, choose, onTurn, body: table.tBodies[0] });
    this.headers = columns.map((column) => {
      const name = make(column.order ? "button" : "span", { title: column.tip }, column.name);
      if (column.order) name.onclick = () => this.sortBy(column);
      return make("th", { class: column.style, scope: "col" }, name, column.axis);
    });
    fill(table.tHead.rows[0], this.headers);
    this.body.onclick = (event) => {
      const row = event.target.closest("tr");
      if (row) this.moveTo(this.start + row.sectionRowIndex);
    };
    this.body.onkeydown = (event) => {
      const row = this.start + event.target.sectionRowIndex;
      const target = ["Enter", " "].includes(event.key) ? row : rowForKey(event.key, row, this.rows.length);
      if (target === undefined) return;
      event.preventDefault();
      this.moveTo(target);
    };
  }

  show(kept) {
    this.kept = this.rows = kept;
    if (this.column) {
      const keys = kept.map(this.column.order());
      const sign = this.rises ? 1 : -1;
      // A row without the figure goes last either way.
      const compare = (a, b) => Number.isNaN(a) - Number.isNaN(b) || sign * ((a > b) - (a < b));
      this.rows = [...kept.keys()].sort((a, b) => compare(keys[a], keys[b])).map((i) => kept[i]);
    }
    this.turnTo(0);
  }

  sortBy(column) {
    this.rises = column === this.column ? !this.rises : Boolean(column.rises);
    this.column = column;
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[this.columns.indexOf(column)].setAttribute("aria-sort", this.rises ? "ascending" : "descending");
    this.show(this.kept);
    if (this.rows.length) this.choose(this.rows[0], false);
  }

  turnTo(start) {
    this.start = start;
    this.page = this.rows.slice(start, start + PAGE);
    const cells = (pattern) => this.columns.map((column) => make("td", { class: column.style }, column.view(pattern)));
    fill(this.body, this.page.map((pattern) => make("tr", {}, cells(pattern))));
    this.mark(this.chosen);
    this.body.closest(".scroller").scrollTop = 0;
    this.onTurn?.(this);
  }

  // Brings a row into view, and gives its element.
  reveal(row) {
    if (row - (row % PAGE) !== this.start) this.turnTo(row - (row % PAGE));
    const [element, scroller] = [this.body.rows[row % PAGE], this.body.closest(".scroller")];
    const below = element.getBoundingClientRect().bottom - scroller.getBoundingClientRect().bottom;
    if (below > 0) scroller.scrollTop += below;
    return element;
  }

  moveTo(row) {
    this.choose(this.rows[row], true);
    this.reveal(row).focus();
  }

  mark(pattern) {
    this.chosen = pattern;
    markRow(this.body.rows, this.page.indexOf(pattern));
  }
}
