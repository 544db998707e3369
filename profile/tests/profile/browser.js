// Uses the page as a person would. `browser.rs` puts this before the page's script, and calls `run` after it.
/* exported run */

const errors = [];
addEventListener("error", (event) => errors.push(event.message));

/** What the timeline wrote in its latest frame. */
let labels = [];
const { clearRect, fillText } = CanvasRenderingContext2D.prototype;
Object.assign(CanvasRenderingContext2D.prototype, {
  clearRect(...args) {
    if (this.canvas.closest("#timeline")) labels = [];
    clearRect.apply(this, args);
  },
  fillText(text, x, y) {
    if (this.canvas.closest("#timeline")) labels.push({ text, x, y });
    fillText.call(this, text, x, y);
  },
});

const user = {
  all: (selector) => [...document.querySelectorAll(selector)],
  one: (selector) => document.querySelector(selector),
  texts: (selector) => user.all(selector).map((node) => node.textContent),
  text: (selector) => user.texts(selector)[0],
  labels: () => labels.map(({ text }) => text),
  pause: () => new Promise((resume) => setTimeout(resume, 500)),

  press(...keys) {
    for (const key of keys) {
      const event = new KeyboardEvent("keydown", { key, shiftKey: /^[A-Z]$/.test(key), bubbles: true });
      document.activeElement.dispatchEvent(event);
    }
    return user.text("#view");
  },

  type(text) {
    user.press("/");
    document.activeElement.value = text;
    document.activeElement.dispatchEvent(new Event("input"));
    return user.text("#count");
  },

  /** Clicks the first match of `selector` whose text starts with `text`. */
  click(selector, text = "") {
    user.all(selector).find((node) => node.textContent.startsWith(text)).click();
    return user.selection();
  },

  clickCanvas(canvas, x, y) {
    const { left, top } = canvas.getBoundingClientRect();
    canvas.dispatchEvent(new MouseEvent("click", { clientX: left + x, clientY: top + y }));
    return user.selection();
  },

  details() {
    return Object.fromEntries(user.all("#details dt").map((term) => [term.textContent, term.nextElementSibling.textContent]));
  },

  /** The selected span's name and function, and its place among the matches. */
  selection: () => [user.text("#details h3 .link"), user.details().function, user.text("#count")].filter(Boolean).join(" | "),

  /** The colours of six pixels in a row, `below` the timeline's `label` and at `share` of its width. */
  colours(label, below, share) {
    const canvas = user.one("#timeline canvas");
    const { y } = labels.findLast(({ text }) => text.startsWith(label));
    const { data } = canvas.getContext("2d").getImageData(share * canvas.width, y + below, 6, 1);
    return [...new Set(new Uint32Array(data.buffer))];
  },
};

/** The contrast ratio, as WCAG defines it, between a node's text and the nearest background behind it. */
function contrastOf(node) {
  const pen = document.createElement("canvas").getContext("2d");
  const luminanceAfter = (...colours) => {
    for (const colour of colours) Object.assign(pen, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const linear = (byte) => (byte / 255 <= 0.04045 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map(linear);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const backgrounds = [];
  for (let outer = node; outer; outer = outer.parentElement) backgrounds.unshift(getComputedStyle(outer).backgroundColor);
  const [back, front] = [luminanceAfter(...backgrounds), luminanceAfter(getComputedStyle(node).color)];
  return Math.max(back, front) / Math.min(back, front);
}

const scenarios = {
  keyboard() {
    const functions = () => user.texts("#table-functions tbody td:first-child");
    user.one("#timeline").focus();
    const seen = { zoomed: user.press("w"), panned: user.press("d") };
    user.press("0", "ArrowRight", "ArrowRight", "ArrowDown");
    seen.selected = user.selection();
    seen.zoomedOnSelection = [user.press("w"), user.press("w", "w")];
    seen.functions = functions();
    user.click("#table-functions th button");
    seen.sorted = functions();
    user.type("IMG");
    seen.filtered = functions();
    user.press("Escape");
    seen.cleared = functions();
    return seen;
  },

  links() {
    const afresh = (click) => {
      user.press("Escape");
      return click();
    };
    const sizes = user.one("#sizes");
    const clickHighestDot = () => {
      const { data, width } = sizes.getContext("2d").getImageData(0, 0, sizes.width, sizes.height);
      const at = data.findIndex((blue, at) => at % 4 === 2 && data[at + 1] > 150 && blue > data[at - 2] + 100) >> 2;
      return user.clickCanvas(sizes, at % width, Math.floor(at / width));
    };
    return {
      finding: afresh(() => user.click("#findings .link", "canonicalize")),
      pass: afresh(() => user.click("#table-passes .link", "cse")),
      function: afresh(() => user.click("#table-functions .link", "a")),
      pattern: afresh(() => user.click("#table-patterns .link", "AddZero")),
      heat: afresh(() => user.click("#heat td .link", "6 µs")),
      heatView: user.text("#view"),
      stage: afresh(() => user.click("#stages .link", "symbol-dce")),
      dot: afresh(clickHighestDot),
      frame: afresh(() => user.click("#flame button", "dominance")),
    };
  },

  details() {
    const { x, y } = labels.find(({ text }) => text.startsWith("failed"));
    user.clickCanvas(user.one("#timeline canvas"), x + 5, y);
    const failed = { ...user.details(), badge: user.text("#details .badge") };
    const patterns = user.all("#details tr").map((row) => [...row.cells].map((cell) => cell.textContent));
    const starter = user.click("#details dd .link", "outer");
    return { failed, patterns, starter, legend: user.texts("#legend .link"), hung: user.click("#legend .link", "1 unfinished") };
  },

  search() {
    const seen = { loose: user.type("f1") };
    user.one("#exact").click();
    seen.exact = user.text("#count");
    user.one("#exact").click();
    seen.quoted = user.type('"f1"');
    seen.missing = user.type("nothing");
    user.type("name:cse f1");
    seen.order = ["#next", "#next", "#next", "#next", "#previous"].map((button) => user.click(button));
    return seen;
  },

  lanes() {
    const isHatched = (share) => user.colours("thread 0", 18, share).length > 1;
    return {
      hatched: { working: isHatched(0.37), waiting: isHatched(0.7) },
      idle: user.labels().filter((text) => text.includes("never ran")),
      waited: (user.click("#table-spans .link", "func.func"), user.click("#details dd .link", "func.func"), user.details().waiting),
    };
  },

  labels: () => ({ labels: user.labels().filter((text) => text.startsWith("l")) }),

  async leave() {
    const before = document.documentElement.dataset.theme;
    user.click("#theme");
    user.click("#table-functions .link");
    user.press("w");
    await user.pause();
    return { ...scenarios.arrive(), hash: location.hash, themeChanged: document.documentElement.dataset.theme !== before };
  },

  arrive() {
    const { theme } = document.documentElement.dataset;
    return { state: { theme, search: user.one("#search").value, view: user.text("#view"), selection: user.selection() } };
  },

  stages: () => user.texts("#stages tr"),

  merged() {
    const stages = () => user.all("#stages tr").map((row) => row.textContent);
    const seen = { first: stages(), firstFunctions: user.texts("#heat th.text") };
    user.one("#pipeline").selectedIndex = 1;
    user.one("#pipeline").dispatchEvent(new Event("change"));
    seen.second = stages();
    seen.barsShow = user.all("#stages .before").every((bar) => bar.offsetWidth > 10 && bar.offsetHeight > 0);
    seen.counterPainted = [0.05, 0.9].map((share) => user.colours("memory", 28, share).some(Boolean));
    return seen;
  },

  build() {
    const threads = () => user.labels().filter((text) => text === "thread 0").length;
    const seen = { closed: threads(), summary: user.texts("#summary dt").slice(-2) };
    const { x, y } = labels.find(({ text }) => text.endsWith("process 1"));
    user.clickCanvas(user.one("#timeline canvas"), x, y);
    seen.clicked = threads();
    user.click("#table-processes .link", "process 3");
    seen.process = user.details().process;
    user.type('process:"process 2" name:dominance');
    user.press("Enter");
    return { ...seen, followed: threads() };
  },

  foreign() {
    const shown = user.all(".charts section").filter((section) => !section.hidden).length;
    user.type('name:"CSEPass" pattern:"Fold"');
    const attempts = user.text("#count");
    user.click("#table-passes .link", "CSEPass");
    return { shown, attempts, patterns: user.all("#details tr").slice(1).map((row) => row.textContent) };
  },

  legibility() {
    user.click("#table-passes .link", "cse");
    const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
    const faint = () => user.all("body *").filter((node) => node.offsetWidth > 0 && hasText(node) && contrastOf(node) < 4.5);
    const inOneTheme = faint();
    user.click("#theme");
    const { scrollWidth, clientWidth } = document.documentElement;
    return { faint: [...inOneTheme, ...faint()].map((node) => node.textContent), overflows: scrollWidth > clientWidth };
  },
};

/** Replaces the page with what the scenario saw. */
async function run(name) {
  let seen = {};
  try {
    seen = await scenarios[name]();
  } catch (error) {
    errors.push(error.stack);
  }
  if (document.images.length > 0) errors.push("a name became markup");
  const output = Object.assign(document.createElement("xmp"), { textContent: JSON.stringify({ seen, errors }) });
  document.body.replaceChildren(output);
}
