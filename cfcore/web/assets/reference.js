// The tables that stay in view. They follow the step being worked, and light up what the focused box is about.

export class Reference {
  constructor(body) {
    this.body = body;
    this.panel = body.querySelector(".reference");
    this.choose("ratings");
    this.onFocus = ({ target }) => target.dataset.about && this.follow(target);
    body.addEventListener("focusin", this.onFocus);
    // On a phone the panel covers the top of the page, and a focused box must not scroll under it.
    this.observer = new ResizeObserver(() => body.style.setProperty("--panel", `${this.panel.offsetHeight}px`));
    this.observer.observe(this.panel);
  }

  close() {
    this.body.removeEventListener("focusin", this.onFocus);
    this.observer.disconnect();
  }

  follow(input) {
    const step = input.closest(".step");
    if (step !== this.step) this.choose(step.dataset.reads);
    this.step = step;
    const about = JSON.parse(input.dataset.about);
    for (const lit of this.body.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const table of this.panel.querySelectorAll("table")) light(table, about);
    for (const mirror of this.body.querySelectorAll(`[data-mirror="${CSS.escape(input.name)}"]`)) mirror.classList.add("lit");
  }

  choose(key) {
    for (const tab of this.panel.querySelectorAll("button[data-table]")) tab.ariaPressed = tab.dataset.table === key;
    for (const table of this.panel.querySelectorAll("div[data-table]")) table.classList.toggle("chosen", table.dataset.table === key);
    this.panel.dispatchEvent(new Event("tables-changed", { bubbles: true }));
  }

  showProgress(done) {
    const bar = this.panel.querySelector("progress");
    bar.value = done;
    bar.nextElementSibling.textContent = `${done}/${bar.max}`;
  }
}

function light(table, names) {
  const rows = [...table.tBodies[0].rows];
  const isRow = (name) => rows.some((row) => row.dataset.row === name);
  const columns = [...table.tHead.rows[0].cells].filter(({ dataset }) => names.includes(dataset.column) && !isRow(dataset.column));
  for (const head of columns) head.classList.add("lit");
  for (const row of rows) {
    if (names.includes(row.dataset.row)) row.classList.add("lit");
    for (const head of columns) row.cells[head.cellIndex].classList.add("lit");
  }
}
