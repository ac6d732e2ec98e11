// A document: its prose, a widget for the work on each part, and an exam's clock. The server keeps the time.

import { Answer } from "./answer.js";
import { clockFace, element } from "./dom.js";
import { Lab } from "./lab.js";
import { Link } from "./link.js";

const TICK_MS = 250;
const RESYNC_MS = 60_000;
const WARNINGS = [600, 300, 60]; // seconds left at which a screen reader is told

export class Document {
  // `path` gives { html, stage, seconds_left, note }, and `path`/clock the same without the html.
  // It may also give `works`, the first page of each. In practice, `showWork` turns to another problem.
  constructor(root, path, showWork) {
    Object.assign(this, { root, path, showWork, link: new Link(), parts: [], body: element("div") });
    this.left = element("b", { role: "timer" });
    this.note = element("span", { role: "status" });
    this.saved = element("span", { className: "outcome" });
    this.bar = element("p", { className: "clock", hidden: true }, this.left, this.note, this.saved);
    root.append(this.body, this.bar, this.link.banner);
    root.addEventListener("click", ({ target }) => target.matches("[data-start]") && this.load(`${path}/start`, {}));
    this.resync = () => !this.bar.hidden && this.link.send(`${path}/clock`).then((now) => this.heard(now), () => {});
    addEventListener("focus", this.resync);
    this.timers = [setInterval(() => this.tick(), TICK_MS), setInterval(this.resync, RESYNC_MS)];
    this.load(path);
  }

  close() {
    this.timers.forEach(clearInterval);
    removeEventListener("focus", this.resync);
    this.link.closed = true;
    this.parts.forEach((part) => part.close());
  }

  async load(path, body) {
    try {
      const page = await this.link.send(path, body);
      if (!this.link.closed) this.draw(page);
    } catch (error) {
      this.link.report(error);
    }
  }

  draw(page) {
    // Parts that were already drawn may have saved more since these pages were sent.
    const firstPages = this.parts.length ? null : page.works;
    this.parts.forEach((part) => part.close());
    this.stage = page.stage;
    this.body.innerHTML = page.html;
    this.root.dataset.stage = page.stage;
    this.parts = [...this.body.querySelectorAll("[data-work]")].map((place) => {
      const work = Number(place.dataset.work);
      const firstPage = firstPages?.[work];
      return place.dataset.kind === "problem" ? new Lab(place, work, this.showWork, firstPage) : new Answer(place, work, firstPage);
    });
    this.heard(page);
  }

  heard({ stage, seconds_left, note }) {
    if (stage !== this.stage) return this.load(this.path);
    this.endsAt = seconds_left === null ? null : Date.now() + 1000 * seconds_left;
    this.bar.hidden = !note && seconds_left === null;
    this.note.textContent = note;
    this.tick();
  }

  tick() {
    const unsaved = this.parts.filter((part) => part.drafts && !part.drafts.isEmpty());
    if (!this.endsAt) return [this.left, this.saved].forEach((place) => place.replaceChildren());
    const seconds = Math.max(0, Math.ceil((this.endsAt - Date.now()) / 1000));
    this.left.textContent = seconds ? `${clockFace(seconds)} left` : "Time is up";
    this.saved.textContent = unsaved.length ? "Saving…" : "All saved";
    this.bar.classList.toggle("short", seconds <= WARNINGS[1]);
    if (WARNINGS.includes(seconds)) this.note.textContent = `${seconds / 60} min to go.`;
    if (seconds) return;
    for (const box of this.body.querySelectorAll("textarea, input, .actions button")) box.matches("textarea") ? (box.readOnly = true) : (box.disabled = true);
    if (this.ended === this.stage) return;
    this.ended = this.stage;
    unsaved.forEach((part) => part.drafts.flush());
    this.link.send(`${this.path}/clock`).then((now) => (now.seconds_left > 0 ? this.reopen() : this.heard(now)), () => {});
  }

  // Staff gave more time at the last moment.
  reopen() {
    this.ended = null;
    this.endsAt = null;
    this.load(this.path);
  }
}
