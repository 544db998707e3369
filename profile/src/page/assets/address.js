
// Keeps the page's state after the `#` of its address, so that it survives a reload and can be shared.

class Address {
  /** Browsers ignore a page that changes its address at every frame of a drag. */
  static DELAY_MS = 100;

  /** `stateNow` gives the state as an object, in which an empty value stands for the default. */
  constructor(stateNow) {
    this.stateNow = stateNow;
  }

  /** The values are anyone's text, so the reader checks each. */
  static read() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  }

  update() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.write("replaceState"), Address.DELAY_MS);
  }

  /** Runs `change` as a step that the browser's Back button undoes. */
  step(change) {
    this.write("replaceState");
    change();
    this.write("pushState");
  }

  write(method) {
    clearTimeout(this.timer);
    const state = new URLSearchParams(Object.entries(this.stateNow()).filter(([, value]) => value !== ""));
    if (String(state) === location.hash.slice(1)) return;
    try {
      history[method](null, "", `${location.href.split("#")[0]}#${state}`);
    } catch {
      // In a sandboxed frame, such as a notebook's, the page has no address of its own.
    }
  }
}
