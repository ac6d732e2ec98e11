// The pipeline page. It keeps the student's choices, and swaps in the sections that the server draws from them.

import { Arrows } from "./arrows.js";
import { watchScrollers } from "./dom.js";
import { Link } from "./link.js";
import { morph } from "./morph.js";
import { Charts } from "./plots.js";
import { recall, remember } from "./storage.js";

const KEPT = ["sessionStorage", "cflab-pipeline"];

export class Pipeline {
  constructor(root, edit) {
    Object.assign(this, { root, link: new Link(), choices: recall(...KEPT), unsent: {}, shown: {}, held: [], hold: null });
    root.append(this.link.banner);
    this.charts = new Charts(root);
    this.arrows = new Arrows(root, () => this.choices, (changes) => this.choose(changes));
    this.unwatch = watchScrollers(root);
    this.sizes = new ResizeObserver(() => this.markCutTables());
    this.sizes.observe(root);
    this.useOwn = () => this.choose({ source: "own" }, true);
    document.addEventListener("cf-own-ratings", this.useOwn);

    const picked = (name) => root.querySelector(`[name=${name}]`).value;
    const actions = {
      edit: () => this.link.queue.then(() => setTimeout(() => edit(this.choices))),
      random: () => this.holdOut("random"),
      reset: () => this.holdOut("reset"),
      holdPicked: () => this.toggle(picked("held_user"), picked("held_item")),
      hold: (user, item) => this.toggle(user, item),
      rank: (row) => this.choose({ row }),
      trace: (user, item) => this.choose({ user, item }),
    };
    root.addEventListener("click", ({ target }) => {
      const cell = target.closest("[data-tap] tbody td:not(:empty)");
      const table = cell?.closest("table");
      if (cell) actions[table.dataset.tap](cell.parentElement.cells[0].title, table.rows[0].cells[cell.cellIndex].title);
      actions[target.closest("[data-do]")?.dataset.do]?.();
    });
    root.addEventListener("input", ({ target: { name, type, value } }) => {
      if (name in this.choices) this.choose({ [name]: type === "range" ? Number(value) : value });
    });
    root.addEventListener("toggle", ({ target }) => this.choose({ [target.dataset.name]: target.open }), true);
    this.redraw();
  }

  close() {
    this.link.closed = true;
    this.charts.close();
    this.sizes.disconnect();
    this.unwatch();
    document.removeEventListener("cf-own-ratings", this.useOwn);
  }

  choose(changes, evenIfSame = false) {
    if (!evenIfSame && Object.entries(changes).every(([name, value]) => this.choices[name] === value)) return;
    Object.assign(this.choices, changes);
    Object.assign(this.unsent, changes);
    this.redraw();
  }

  toggle(user, item) {
    const others = this.held.filter((pair) => pair[0] !== user || pair[1] !== item);
    this.holdOut((this.held = others.length < this.held.length ? others : [...others, [user, item]]));
  }

  holdOut(wanted) {
    this.hold = wanted;
    this.redraw();
  }

  // One request is under way at a time, and the next carries everything that has changed meanwhile.
  async redraw() {
    this.behind = true;
    if (this.root.ariaBusy === "true") return;
    this.root.ariaBusy = "true";
    while (this.behind && !this.link.closed) {
      const sent = { choices: { ...this.choices }, hold: this.hold, shown: this.shown };
      Object.assign(this, { behind: false, unsent: {}, hold: null });
      await this.link.send("/api/pipeline", sent).then((answer) => this.show(answer), (error) => this.refused(error));
    }
    this.root.ariaBusy = "false";
  }

  show({ choices, held, sections }) {
    const first = !Object.keys(this.shown).length;
    this.link.dismiss();
    this.choices = { ...choices, ...this.unsent };
    this.heldAsShown = held;
    if (!this.hold) this.held = held;
    remember(...KEPT, this.choices);
    for (const [id, { stamp, html }] of Object.entries(sections)) {
      const section = this.root.querySelector(`section#${id}`) ?? this.root.insertBefore(document.createElement("section"), this.link.banner);
      section.id = id;
      morph(section, html);
      this.shown[id] = stamp;
    }
    this.setControls();
    this.arrows.draw();
    this.charts.refresh();
    this.markCutTables();
    this.root.dispatchEvent(new Event("tables-changed"));
    if (first) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }

  refused(error) {
    this.link.report(error);
    this.held = this.heldAsShown;
    if (error.status !== 403) return;
    // An assignment has closed the page, or the sign-in has ended.
    for (const section of this.root.querySelectorAll("section")) section.remove();
    this.shown = {};
  }

  setControls() {
    for (const fold of this.root.querySelectorAll("details")) fold.open = this.choices[fold.dataset.name];
    for (const control of this.root.querySelectorAll("input, select")) {
      const value = this.choices[control.name];
      if (control.type === "radio") control.checked = control.value === value;
      else if (value !== undefined) control.value = value;
      if (control.selectedIndex === -1) control.selectedIndex = 0; // as the server does with a name that is gone
    }
  }

  // Phones hide their scroll bars, and a table cut off at a cell's edge would look complete.
  markCutTables() {
    const isCut = ({ lastChild: frame }) => frame.scrollWidth > frame.clientWidth + 4 || frame.scrollHeight > frame.clientHeight + 4;
    const tables = [...this.root.querySelectorAll(".matrix")];
    tables.map(isCut).forEach((cut, at) => tables[at].classList.toggle("cut", cut));
  }
}
