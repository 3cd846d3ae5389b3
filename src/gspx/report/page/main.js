// Ties the filters, the lists, the map and the panel together.

const kind = KINDS[content.kind]();
const filters = (kind.filters ?? []).filter(Boolean);
const nSingles = kind.hidesSingles ? patterns.filter(({ size }) => size === 1).length : 0;
const singles = byId("singles").firstElementChild;

const tableOf = (own, element, onTurn) =>
  new PatternTable(element, own.columns.filter(Boolean), (row, isAsked) => choose(own, row, isAsked), onTurn);
const table = tableOf(kind, byId("table"), showPager);
const tree = new PatternTree((row, otherwise) => choose(kind, row, true, otherwise));
const tables = [table];
const views = new Tabs(byId("browse"), kind.hasTree ? ["table", "tree"] : ["table"], showView);
const sides = patterns.length || content.variants || !content.flow ? ["detail"] : [];
if (content.flow) sides.splice(kind.opensOnFlow ? 0 : 1, 0, "flow");
const side = new Tabs(byId("side"), sides);
let [kept, inTree, chosen] = [patterns];

function choose(own, row, isAsked, otherwise) {
  chosen = row;
  for (const each of tables) each.mark(row);
  showDetail(own, row, otherwise);
  if (isAsked) side.show("detail");
}

function showPager({ start, page, rows }) {
  byId("pager").hidden = views.shown !== "table" || rows.length <= PAGE;
  byId("range").textContent = `${whole(start + 1)}–${whole(start + page.length)}`;
  byId("previous").disabled = start === 0;
  byId("next").disabled = start + PAGE >= rows.length;
}

function showView(name) {
  if (name === "tree" && inTree !== kept) tree.show((inTree = kept));
  if (name === "table" && kept.includes(chosen)) table.reveal(table.rows.indexOf(chosen));
  showPager(table);
}

function applyFilters(first) {
  const [length, support, lift] = ["length", "support", "lift"].map((name) => Number(byId(`min-${name}`).value));
  const size = nSingles && !singles.checked ? 2 : 1;
  const passes = (p) => p.size >= size && p.elements.length >= length && p.support >= support;
  kept = patterns.filter((p) => passes(p) && (!lift || p.lift >= lift)).filter(searchTest(byId("search").value));
  const all = plural(patterns.length, patterns.length < content.total ? `listed ${kind.noun}` : kind.noun);
  const none = content.verdict || `There are no ${kind.noun}s.`;
  const nothing = patterns.length ? `No ${kind.noun} passes the search and the filters.` : none;
  byId("count").textContent = kept.length < patterns.length ? `${whole(kept.length)} of ${all}` : all;
  fill(byId("nothing"), !kept.length && nothing);
  table.show(kept);
  choose(kind, first ?? table.rows[0], false, nothing);
  views.show();
}

function turn(by) {
  table.turnTo(table.start + by);
  choose(kind, table.page[0]);
}

function showVariants() {
  const own = KINDS.variants();
  fill(byId("variants-extent"), own.extent);
  byId("variants").classList.toggle("filled", own.rows.length > 0);
  tables.push(tableOf(own, byId("variants").querySelector("table")));
  tables[1].show(own.rows);
}

function searchFor(item) {
  if (!filters.length) return;
  const name = content.labels[item];
  const typed = /"|→|[-=]>/.test(name) ? name : `"${name}"`;
  byId("search").value = byId("search").value === typed ? "" : typed;
  applyFilters();
}

byId("previous").onclick = () => turn(-PAGE);
byId("next").onclick = () => turn(PAGE);
byId("filters").oninput = singles.oninput = () => applyFilters();
document.onkeydown = (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
};

document.body.classList.add(`of-${content.kind}`);
document.body.classList.toggle("wide", Boolean(kind.isWide) && patterns.length > 0);
fill(byId("table-tab"), kind.name);
fill(byId("intro"), kind.intro);
for (const input of byId("filters").querySelectorAll("input")) input.parentElement.hidden = !filters.includes(input.id);
byId("filters").hidden = !filters.length;
byId("table").hidden = !patterns.length;
byId("singles").hidden = !nSingles || nSingles === patterns.length;
singles.checked = byId("singles").hidden;
fill(singles.nextElementSibling, `Show the ${plural(nSingles, "single item")}`);
byId("variants").hidden = !content.variants;

showOverview(content.overview);
if (content.variants) showVariants();
side.show();
if (content.flow) new FlowMap(searchFor);
applyFilters(kind.first);
