
// The flame graph. Frames are buttons, so the keyboard and screen readers reach them.

class Flame {
  static ROW = 20;
  static NARROWEST_SHARE = 0.002;
  /** A frame of fewer pixels has no room for a letter and an ellipsis. */
  static NARROWEST_LABEL = 28;

  constructor(box) {
    this.box = box;
    const frame = (name, parent) => ({ name, parent, work: 0, children: new Map() });
    this.root = this.zoomed = frame("all work", null);
    this.names = new Set();
    for (const [stack, work] of report.stacks) {
      let node = this.root;
      node.work += work;
      for (const name of stack) {
        node = entry(node.children, name, () => frame(name, node));
        this.names.add(name);
        node.work += work;
      }
    }
    box.parentElement.hidden = this.root.work === 0;
  }

  draw() {
    this.picked = new Set(search.pick([...this.names], (name) => [["name", name], ["pattern", name]]));
    this.width = this.box.clientWidth;
    this.box.replaceChildren();
    this.depth = 0;
    const above = [];
    for (let node = this.zoomed.parent; node; node = node.parent) above.unshift(node);
    above.forEach((node, depth) => this.addButton(node, depth, 0, 1));
    this.zoomedButton = this.addTree(this.zoomed, above.length, 0, 1);
    this.box.style.height = `${(this.depth + 1) * Flame.ROW}px`;
  }

  addTree(node, depth, left, width) {
    const button = this.addButton(node, depth, left, width);
    for (const child of [...node.children.values()].sort((a, b) => b.work - a.work)) {
      const share = child.work / this.zoomed.work;
      if (share >= Flame.NARROWEST_SHARE) this.addTree(child, depth + 1, left, share);
      left += share;
    }
    return button;
  }

  addButton(node, depth, left, width) {
    const title = `${node.name}: ${duration(node.work)}, ${formatted(node.work / (this.root.work || 1), "Share")}`;
    const label = width * this.width >= Flame.NARROWEST_LABEL ? title : "";
    const button = element("button", { type: "button", title, ariaLabel: title }, label);
    const background = this.picked.has(node.name) ? `hsl(${hue(node.name)} var(--bar-tone))` : "var(--faded)";
    Object.assign(button.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `${depth * Flame.ROW}px`, background });
    button.addEventListener("click", () => {
      this.zoomed = node;
      follow(node === this.root ? {} : { name: node.name });
      this.zoomedButton.focus({ preventScroll: true });
    });
    this.depth = Math.max(this.depth, depth);
    return this.box.appendChild(button);
  }
}
