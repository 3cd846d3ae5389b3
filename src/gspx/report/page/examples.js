// A sequence with its match marked. The page has a pool of transactions, which may lack some of a long one.

const PLAIN_ITEMS = 8; // shown of each transaction, besides the marked ones

// Maps each marked event to its step, and to the pattern's items that it stands for.
function marksOf(pattern, example) {
  const { pool } = pattern;
  const marks = new Map();
  let next = example.firstMark;
  pattern.elements.forEach((element, step) => {
    for (const item of element) {
      const event = pool.marks[next++];
      marks.set(event, { step, items: [...(marks.get(event)?.items ?? []), item] });
    }
  });
  return marks;
}

const range = (lo, hi) => Array.from({ length: hi - lo }, (_, i) => lo + i);

function transactionsOf(pool, sequence, marks) {
  const transactions = range(pool.firstTransactions[sequence], pool.firstTransactions[sequence + 1]).map((t) => {
    const events = range(pool.firstEvents[t], pool.firstEvents[t + 1]);
    const marked = events.filter((event) => marks.has(event));
    return {
      position: pool.positions[t],
      time: content.clock.kind === "position" ? `#${whole(pool.positions[t] + 1)}` : pool.timeTexts[pool.times[t]],
      elapsed: pool.elapsed[t],
      size: pool.sizes[t],
      step: marks.get(marked[0])?.step,
      marked,
      plain: events.filter((event) => !marks.has(event)),
    };
  });
  let previous;
  for (const transaction of transactions.filter(({ marked }) => marked.length)) {
    if (previous && previous.step !== transaction.step) {
      transaction.gap = (transaction.elapsed - previous.elapsed) * pool.unit;
    }
    previous = transaction;
  }
  return transactions;
}

function markView(pool, event, marks) {
  const own = pool.items[event];
  const parents = marks.get(event).items.filter((item) => item !== own);
  const names = parents.map((item) => [" as ", make("bdi", {}, content.labels[item])]);
  const name = make("bdi", {}, content.labels[own]);
  return make("mark", { class: "item" }, name, make("span", { class: "parent" }, names));
}

function transactionRow(pool, { time, size, step, marked, plain, gap }, marks, nPlain) {
  const others = plain.slice(0, nPlain);
  const items = marked.map((event) => markView(pool, event, marks));
  items.push(...others.map((event) => chip(pool.items[event])));
  const rest = size - items.length;
  return make(
    "tr",
    { class: marked.length ? "matched" : "skipped" },
    make("td", {}, time),
    make("td", {}, marked.length > 0 && stepBadge(step)),
    make("td", { class: "items" }, items.map((item) => [item, " "]), rest > 0 && soft(`+${whole(rest)}\u00a0more`)),
    numberCell(gap !== undefined && `+${duration(gap)}`),
  );
}

function exampleView(pattern, example) {
  const { pool } = pattern;
  const marks = marksOf(pattern, example);
  const transactions = transactionsOf(pool, example.sequence, marks);
  const length = pool.lengths[example.sequence];
  const matched = transactions.filter(({ marked }) => marked.length).map(({ position }) => position);
  const near = new Set(matched.flatMap((position) => [position - 1, position, position + 1]));
  // A fold takes a row too, so it never stands for just one.
  const isNear = ({ position: p }) =>
    near.has(p) || ((p === 0 || near.has(p - 1)) && (p === length - 1 || near.has(p + 1)));
  const body = make("tbody", {});

  function foldRow(from, to) {
    const where = to <= matched[0] ? "earlier" : from > matched.at(-1) ? "later" : "skipped";
    const text = `⋯ ${whole(to - from)} ${where}`;
    const isWhole = length <= pool.longestWhole || transactions.length === length;
    const fold = isWhole ? make("button", { title: "Show the whole sequence" }, text) : soft(text);
    return make("tr", { class: "fold" }, make("td", { colspan: 4 }, fold));
  }

  function show(shown, nPlain) {
    let next = 0;
    const rows = shown.map((transaction) => {
      const fold = transaction.position > next && foldRow(next, transaction.position);
      next = transaction.position + 1;
      return [fold, transactionRow(pool, transaction, marks, nPlain)];
    });
    fill(body, rows, next < length && foldRow(next, length));
  }

  show(transactions.filter(isNear), PLAIN_ITEMS / 2);
  const id = make("bdi", {}, pool.ids[example.sequence]);
  const tag = pool.tags && [" · ", make("bdi", {}, pool.tags[example.sequence])];
  const title = make("h4", {}, "Sequence ", id, soft(` · ${plural(length, "transaction")}`, tag));
  const view = make("div", { class: "example", tabindex: -1 }, title, make("table", {}, body));
  body.onclick = (event) => {
    if (!event.target.matches("button")) return;
    show(transactions, PLAIN_ITEMS);
    view.focus({ preventScroll: true });
  };
  return view;
}

function examplesView(pattern, marked) {
  if (!pattern.pool) return [];
  const heading = make("h3", {}, "Example sequences");
  if (!pattern.examples.length) {
    return [heading, note("Left out to keep the file small. Make a report of fewer patterns to see them.")];
  }
  const views = pattern.examples.map((example) => exampleView(pattern, example));
  return [heading, marked && hint(marked), views];
}
