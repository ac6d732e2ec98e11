// The tables that stay in view. They show the numbers that the focused box needs, and light up what it is about.

import { BOX, fieldOf } from "./boxes.js";

const NEEDED = "needed";

export class Reference {
  // `fetchNeeds` gives the HTML for a box whose numbers did not come with the page.
  constructor(body, fetchNeeds) {
    Object.assign(this, { body, fetchNeeds });
    this.panel = body.querySelector(".reference");
    this.choose("ratings");
    this.listening = new AbortController();
    const { signal } = this.listening;
    body.addEventListener("focusin", ({ target }) => target.matches(BOX) && this.follow(target), { signal });
    // On a phone the panel covers the top of the page, and a focused box must not scroll under it.
    this.observer = new ResizeObserver(() => {
      body.style.setProperty("--panel", `${this.panel.offsetHeight}px`);
      this.uncover();
    });
    this.observer.observe(this.panel);
    // A phone makes room for its keyboard by sliding the whole page up, and the panel would go with it.
    const slide = () => body.style.setProperty("--slid", `${visualViewport.scale === 1 ? visualViewport.offsetTop : 0}px`);
    for (const event of ["scroll", "resize"]) visualViewport.addEventListener(event, slide, { signal });
    visualViewport.addEventListener("resize", () => this.uncover(), { signal });
  }

  close() {
    this.listening.abort();
    this.observer.disconnect();
  }

  // Brings the focused box out from under the panel or the keyboard.
  uncover() {
    if (!document.activeElement.matches(BOX)) return;
    const [box, panel] = [document.activeElement, this.panel].map((each) => each.getBoundingClientRect());
    const covered = box.right > panel.left && box.top < panel.bottom;
    if (covered || box.bottom > visualViewport.offsetTop + visualViewport.height) document.activeElement.scrollIntoView({ block: covered ? "start" : "nearest" });
  }

  follow(box) {
    const asked = fieldOf(box).closest(".question")?.querySelector(".field").dataset.cell;
    const needs = [...this.panel.querySelectorAll("[data-needs]")];
    needs.forEach((place) => (place.hidden = place.dataset.needs !== asked));
    const own = needs.find((place) => !place.hidden);
    if (own?.hasAttribute("data-to-fetch")) this.fill(own, box);
    const has = Boolean(own?.childElementCount);
    this.panel.querySelector(`button[data-table=${NEEDED}]`).hidden = !has;
    this.choose(has ? NEEDED : "ratings");
    for (const lit of this.body.querySelectorAll(".lit")) lit.classList.remove("lit");
    for (const table of this.panel.querySelectorAll(`div[data-table]:not([data-table=${NEEDED}]) table`)) light(table, JSON.parse(box.dataset.about));
    for (const mirror of this.body.querySelectorAll(`[data-mirror="${CSS.escape(box.name)}"]`)) mirror.classList.add("lit");
    this.showSources(box);
  }

  // Until they come, and if they never do, the whole tables are there to work from.
  async fill(place, box) {
    place.removeAttribute("data-to-fetch");
    try {
      place.innerHTML = await this.fetchNeeds(place.dataset.needs);
      if (!place.hidden && place.isConnected) this.follow(box);
    } catch {
      place.setAttribute("data-to-fetch", "");
    }
  }

  // The cells that a wrong piece of working should have come from.
  showSources(box) {
    const sources = JSON.parse(box.dataset.sources);
    for (const place of this.body.querySelectorAll("[data-holds]")) place.classList.toggle("source", sources.includes(place.dataset.holds));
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
