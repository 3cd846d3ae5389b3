// Buttons that each show one panel.

class Tabs {
  // Those that are not named are hidden.
  constructor(card, names, onShow) {
    this.all = [...card.querySelectorAll("[role=tab]")];
    this.onShow = onShow;
    for (const tab of this.all) tab.hidden = true;
    names.forEach((name, i) => {
      const tab = byId(`${name}-tab`);
      tab.parentElement.append(tab);
      tab.hidden = false;
      tab.onclick = () => this.show(name);
      tab.onkeydown = ({ key }) => {
        if (key !== "ArrowLeft" && key !== "ArrowRight") return;
        this.show(names[(i + 1) % names.length]);
        byId(`${this.shown}-tab`).focus();
      };
    });
    this.shown = names[0];
  }

  show(name = this.shown) {
    this.shown = name;
    for (const tab of this.all) {
      const isShown = tab.id === `${name}-tab`;
      byId(tab.getAttribute("aria-controls")).hidden = !isShown;
      tab.setAttribute("aria-selected", isShown);
      tab.tabIndex = isShown ? 0 : -1;
    }
    this.onShow?.(name);
  }
}
