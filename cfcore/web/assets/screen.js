// The host's screen, and the projector's. The server draws each piece, and this swaps in those that have changed.

import { element } from "./dom.js";
import { address, Link } from "./link.js";
import { recall, remember } from "./storage.js";
import { Timer } from "./timer.js";

const REFRESH_MS = 1500;
const FIELDS = "input[id], textarea[id], select[id]";

class Screen {
  constructor(root) {
    Object.assign(this, { root, path: root.dataset.path, link: new Link(), known: {}, places: {}, timer: new Timer(root), touched: new Set() });
    root.append(this.link.banner);
    root.addEventListener("click", (event) => {
      // By the second click of a double click, another button may lie there, such as the next table's "Helped".
      if (event.detail > 1 && event.target.matches("button:not([data-do=minute])")) event.preventDefault();
      else if (event.target.matches("button[data-do]")) this.act(event.target);
    });
    root.addEventListener("input", ({ target }) => this.touched.add(target.id));
    addEventListener("pagehide", () => this.storeQuestion());
    root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.act(event.target);
    });
    // A button that is replaced between the press and the release gets no click.
    root.addEventListener("pointerdown", () => (this.pressedAt = Date.now()));
    this.keepUp();
  }

  async keepUp() {
    while (!this.link.closed) {
      await this.refresh();
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
  }

  async refresh(atOnce = false) {
    try {
      const { known, pieces, timer } = await this.link.send(this.path, () => ({ known: this.known }));
      if (!atOnce && Date.now() - this.pressedAt < 500) return;
      this.known = known;
      for (const [name, html] of Object.entries(pieces)) this.swap(name, html);
      this.timer.set(timer);
      if (this.root.matches(".room-projector")) fitToScreen();
    } catch (error) {
      if ((this.link.closed = error.status === 403)) this.root.replaceChildren(this.link.banner);
      this.link.report(error);
    }
  }

  // What the host has typed or ticked stays, and so does their place.
  swap(name, html) {
    const isNew = !this.places[name];
    const place = (this.places[name] ??= this.root.insertBefore(element("section", { className: `piece-${name}` }), this.link.banner));
    const focused = place.contains(document.activeElement) && document.activeElement;
    const kept = [...place.querySelectorAll(FIELDS)].filter((field) => this.touched.has(field.id) || field === focused);
    place.innerHTML = html;
    if (isNew) this.recallQuestion(place);
    for (const field of kept) document.getElementById(field.id)?.replaceWith(field);
    for (const link of place.querySelectorAll("[data-file]")) link.href = address(`${this.path.replace("/api", "")}/${link.dataset.file}`);
    if (!focused) return;
    const twin = [...place.querySelectorAll("button, a")].find((control) => control.outerHTML === focused.outerHTML);
    (focused.isConnected ? focused : twin)?.focus({ preventScroll: true });
  }

  // A half-typed question outlasts a reload.
  storeQuestion() {
    const form = this.root.querySelector(".ask");
    if (form) remember("sessionStorage", this.path, Object.fromEntries(new FormData(form)));
  }

  recallQuestion(place) {
    const typed = recall("sessionStorage", this.path);
    for (const field of place.querySelectorAll(".ask [name]")) {
      if (!(field.name in typed)) continue;
      field.value = typed[field.name];
      this.touched.add(field.id);
    }
  }

  async act(control) {
    const { do: action, confirm: question, ...fields } = control.dataset;
    if (this.acting || (question && !confirm(question))) return;
    if (control.matches("form")) {
      const typed = new FormData(control);
      for (const { name } of control.querySelectorAll("[name]")) fields[name] = typed.getAll(name).join(" ");
    }
    this.link.dismiss();
    this.acting = true;
    try {
      await this.link.send(`${this.path}/${action}`, fields);
      if (action === "ask") this.places.questions.querySelector("form").reset();
      await this.refresh(true);
    } catch (error) {
      this.link.report(error);
    } finally {
      this.acting = false;
    }
  }
}

// Nobody scrolls a projector, so a long slide is made smaller.
function fitToScreen() {
  const page = document.documentElement;
  for (let size = 1; size > 0.45; size -= 0.05) {
    page.style.setProperty("--fit", size);
    if (page.scrollHeight <= innerHeight) return;
  }
}

new Screen(document.querySelector("main"));
