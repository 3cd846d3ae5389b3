// The flow map, from boxes and arrows that are already in their places.

// At first. A map that would need less to fit scrolls, as its figures could not be read.
const [LEAST_SCALE, MOST_SCALE] = [0.95, 1.25];

// Each line is a text, its size and its class.
function linesAt([x, y], lines) {
  const leading = content.flow.fonts[2];
  let top = y - (leading * lines.reduce((sum, [, size]) => sum + size, 0)) / 2;
  const spans = lines.map(([text, size, name]) => {
    top += leading * size;
    return draw("tspan", { x, y: top - 0.28 * size, "font-size": size, class: name }, text);
  });
  return draw("text", {}, spans);
}

function boxView({ centre, width, height, name, figures, weight, is_item: isItem }) {
  const [nameSize, figureSize] = content.flow.fonts;
  const frame = { x: centre[0] - width / 2, y: centre[1] - height / 2, width, height, rx: isItem ? 5 : height / 2 };
  return draw(
    "g",
    { class: isItem ? "node" : "node end" },
    draw("rect", { ...frame, "fill-opacity": 0.05 + 0.25 * weight }),
    linesAt(centre, [...name.map((line) => [line, nameSize, "name"]), ...figures.map((line) => [line, figureSize, "time"])]),
  );
}

function arrowView({ curve, tip, weight }) {
  const thickness = 1 + 3.5 * weight;
  const [x, y] = curve.at(-1);
  const spread = (2.4 + thickness / 2) / (Math.hypot(tip[0] - x, tip[1] - y) || 1);
  const [dx, dy] = [(y - tip[1]) * spread, (tip[0] - x) * spread];
  return draw(
    "g",
    { class: "move", opacity: 0.45 + 0.45 * Math.sqrt(weight) },
    draw("path", { d: `M${curve[0]}C${curve.slice(1).join(" ")}`, "stroke-width": thickness }),
    draw("polygon", { points: [tip, [x + dx, y + dy], [x - dx, y - dy]].join(" ") }),
  );
}

function figuresView({ centre, figures }) {
  const lines = figures.map((text, i) => [text, content.flow.fonts[1], i ? "time" : undefined]);
  return draw("g", { class: "figures" }, linesAt(centre, lines));
}

class FlowMap {
  constructor(onItem) {
    const { tops, usual } = content.flow;
    this.onItem = onItem;
    fill(byId("level"), tops.map((top) => make("option", {}, plural(top, "item"))));
    byId("level").selectedIndex = usual;
    byId("level").hidden = tops.length === 1;
    byId("level").onchange = () => this.draw();
    byId("smaller").onclick = () => this.resize(this.zoom / 1.25);
    byId("larger").onclick = () => this.resize(this.zoom * 1.25);
    byId("spread").onclick = () => this.spread();
    this.draw();
    new ResizeObserver(() => this.resize(this.zoom)).observe(byId("flow"));
  }

  draw() {
    const { maps, items } = content.flow;
    const { width, height, boxes, arrows, key, extent } = (this.map = maps[byId("level").selectedIndex]);
    const lines = arrows.map(arrowView);
    const figures = arrows.map(figuresView);
    const nodes = boxes.map(boxView);
    const view = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Flow map" };
    this.svg = draw("svg", view, lines, figures, nodes);
    const fadeAllBut = (box) =>
      arrows.forEach(({ source, target }, i) => {
        const isFaded = box !== undefined && source !== box && target !== box;
        for (const part of [lines[i], figures[i]]) part.classList.toggle("faded", isFaded);
      });
    nodes.forEach((node, box) => {
      node.onpointerenter = () => fadeAllBut(box);
      node.onpointerleave = () => fadeAllBut();
      if (boxes[box].is_item) node.onclick = () => getSelection().isCollapsed && this.onItem(items[box]);
    });
    fill(byId("map"), this.svg);
    fill(byId("caption"), key, " ", extent);
    this.resize(1);
  }

  spread() {
    const isSpread = document.body.classList.toggle("spread");
    byId("spread").setAttribute("aria-pressed", isSpread);
    this.resize(1);
  }

  resize(zoom) {
    const { width, height } = this.map;
    const { offsetWidth, offsetHeight } = byId("map");
    const [across, down] = [(offsetWidth - 32) / width, (offsetHeight - 16) / height];
    const scale = Math.min(MOST_SCALE, Math.max(across, LEAST_SCALE), down < LEAST_SCALE ? 1 : down);
    this.zoom = zoom;
    this.svg.style.width = `${width * scale * zoom}px`;
    // A map that is larger than its panel opens where it starts.
    const start = this.map.boxes.find((box) => !box.is_item) ?? this.map.boxes[0];
    if (zoom === 1 && start) {
      byId("map").scrollTo(start.centre[0] * scale - offsetWidth / 2, start.centre[1] * scale - offsetHeight / 2);
    }
  }
}
