// One written part for the whole class, a script at a time, by keyboard. Each key press is saved as it is made.

import { button, element } from "./dom.js";
import { Link } from "./link.js";

const DIGITS = "1234567890";
const KEYS = "Digits give or take an item. → or J is the next answer, ← or K the one before, U the next unmarked, C the comment.";

export class Marking {
  constructor(root, { assignment, part, section, names }) {
    Object.assign(this, { root, link: new Link(), at: 0, body: element("div"), typing: new Map() });
    this.path = `/api/marking/${assignment}/${part}`;
    this.query = new URLSearchParams({ section: section ?? "", names: names ? "yes" : "" });
    root.append(this.body, this.link.banner);
    this.listening = new AbortController();
    addEventListener("keydown", (event) => this.pressed(event), { signal: this.listening.signal });
    addEventListener("beforeunload", () => this.comment?.blur(), { signal: this.listening.signal }); // which saves it
    this.attempt(async () => {
      await this.load();
      this.show(Math.max(0, this.scripts.findIndex((script) => script.points === null)));
    });
  }

  close() {
    this.comment?.blur();
    this.listening.abort();
    this.link.closed = true;
  }

  get script() {
    return this.scripts?.[this.at];
  }

  async load() {
    const current = this.script?.work;
    Object.assign(this, await this.link.send(`${this.path}?${this.query}`));
    this.at = Math.max(0, this.scripts.findIndex((script) => script.work === current));
  }

  // After a refusal the page shows what the server holds, and keeps any comment that was typed.
  // The marker may have moved on by then, so a refusal names its `script`, and stays until that is saved.
  async attempt(action, script) {
    try {
      await action();
    } catch (error) {
      if (this.scripts) await this.load().catch(() => {});
      if (this.scripts && !this.editing) this.redraw();
      this.refusedWork = script?.work;
      const at = script ? this.scripts.findIndex((each) => each.work === script.work) : -1;
      if (at >= 0) error.message = `Answer ${at + 1} was not saved. ${error.message}`;
      this.link.report(error);
    }
  }

  redraw() {
    const wasTyping = document.activeElement === this.comment;
    if (wasTyping) this.comment.onblur = null;
    this.show(this.at);
    if (wasTyping) this.comment.focus();
  }

  pressed(event) {
    const { key, target } = event;
    if (!this.script || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target === this.comment && ["Enter", "Escape"].includes(key)) return this.reading.focus();
    if (this.editing || target.closest("input:not([type=checkbox]), textarea, select")) return;
    const item = this.rubric[DIGITS.indexOf(key)];
    const next = () => this.show(this.at + 1);
    const before = () => this.show(this.at - 1);
    const actions = { arrowright: next, j: next, arrowleft: before, k: before, u: () => this.nextUnmarked(), c: () => this.comment.focus() };
    const action = item ? () => this.toggle(item.id) : actions[key.toLowerCase()];
    if (!action || (item && event.repeat)) return;
    event.preventDefault();
    action();
  }

  nextUnmarked() {
    const count = this.scripts.length;
    const ahead = Array.from({ length: count }, (_, step) => (this.at + 1 + step) % count);
    this.show(ahead.find((at) => this.scripts[at].points === null) ?? this.at);
  }

  toggle(id) {
    const script = this.script;
    const on = !script.items.includes(id);
    script.items = on ? [...script.items, id] : script.items.filter((other) => other !== id);
    this.save(script, { items: { [id]: on } });
  }

  save(script, touched) {
    script.saves = (script.saves ?? 0) + 1;
    if ((this.refusedWork ?? script.work) === script.work) this.link.dismiss();
    this.showMark();
    const send = async () => {
      const sent = () => ({ work: script.work, version: script.version, items: {}, was: script.comment, ...touched });
      const saved = await this.link.send(`${this.path}/mark`, sent).finally(() => script.saves--);
      // Keys pressed since are not in this answer yet.
      Object.assign(script, script.saves ? { comment: saved.comment } : saved);
      if (this.typing.get(script.work) === saved.comment) this.typing.delete(script.work);
      this.showMark();
    };
    this.attempt(send, script);
  }

  show(at) {
    this.editing = false;
    if (!this.scripts.length) return this.body.replaceChildren(element("p", {}, "Nobody has written anything for this question yet."));
    this.at = Math.min(Math.max(at, 0), this.scripts.length - 1);
    const script = this.script;
    this.reading = element("blockquote", { className: "script", tabIndex: 0 }, script.text);
    this.mark = element("b", { role: "status" });
    this.progress = element("span", { className: "outcome" });
    this.comment = element("input", { autocomplete: "off", value: this.typing.get(script.work) ?? script.comment });
    this.comment.setAttribute("list", "cf-comments");
    this.comment.oninput = ({ target }) => this.typing.set(script.work, target.value);
    this.comment.onblur = ({ target }) => target.value !== script.comment && this.save(script, { comment: target.value });
    const used = [...new Set(this.scripts.map((each) => each.comment).filter(Boolean))];
    this.ticks = this.rubric.map((item) => element("input", { type: "checkbox", onchange: () => this.toggle(item.id) }));
    const rows = this.rubric.map((item, at) => {
      const label = element("label", { className: "pick" }, this.ticks[at], element("kbd", {}, DIGITS[at] ?? ""), element("b", {}, signed(item.points)), element("span", {}, item.label));
      const edit = Object.assign(button("Edit", () => this.edit(row, item), "quiet"), { ariaLabel: `Edit: ${item.label}` });
      const row = element("div", { className: "item" }, label, edit);
      return row;
    });
    const adding = element("div", {}, button("Add an item", () => this.edit(adding, null), "quiet"));
    const moves = [button("← Before", () => this.show(this.at - 1)), button("Next →", () => this.show(this.at + 1)), button("Next unmarked", () => this.nextUnmarked())];
    const answer = element("div", {}, element("p", { className: "part-head" }, element("b", {}, `Answer ${this.at + 1} of ${this.scripts.length}`), script.name), this.reading);
    const rubric = element(
      "div", {}, element("p", { className: "part-head" }, this.mark), ...rows, adding,
      element("label", {}, element("span", { className: "label" }, "Comment, which the student sees"), this.comment),
      element("datalist", { id: "cf-comments" }, ...used.map((value) => element("option", { value }))),
    );
    this.body.replaceChildren(element("div", { className: "tools" }, ...moves, this.progress), element("div", { className: "panes" }, answer, rubric), element("p", { className: "rule" }, KEYS));
    this.showMark();
    this.reading.focus({ preventScroll: true });
  }

  showMark() {
    const { items, points, saves } = this.script;
    this.rubric.forEach((item, at) => this.ticks[at] && (this.ticks[at].checked = items.includes(item.id)));
    this.mark.textContent = saves ? "Saving…" : points === null ? "Unmarked" : `${points} of ${this.points}`;
    this.progress.textContent = `${this.scripts.filter((script) => script.points !== null).length} of ${this.scripts.length} marked`;
  }

  edit(place, item) {
    this.editing = true;
    const points = element("input", { ariaLabel: "Points", placeholder: "Points", value: item?.points ?? "" });
    const label = element("input", { ariaLabel: "What earns it", placeholder: "What earns it", value: item?.label ?? "" });
    const having = this.scripts.filter((script) => script.items.includes(item?.id)).length;
    const note = element("p", { className: "outcome" }, item ? `Everyone who has it is marked again: ${having} here.` : "");
    let isSending = false;
    const send = async (change) => {
      if (isSending) return; // a second press would add the item twice
      isSending = true;
      this.link.dismiss();
      await this.attempt(async () => {
        await this.link.send(`${this.path}/rubric`, { was: item && [item.id, item.label, item.share], ...change });
        await this.load();
        this.show(this.at);
      });
      isSending = false;
      // If a colleague has changed it, a second save replaces their version.
      const stored = this.rubric.find((each) => each.id === item?.id) ?? null;
      if (stored?.label === item?.label && stored?.share === item?.share) return;
      item = stored;
      note.textContent = item ? `It is now “${signed(item.points)} ${item.label}”. Save again to replace that.` : "It has been deleted. Save again to add it.";
    };
    const cancel = () => this.attempt(() => this.load().then(() => this.show(this.at)));
    const form = element(
      "form", { className: "item-form" }, points, label, element("button", { className: "primary" }, "Save"),
      button("Cancel", cancel),
      item ? button("Delete", () => confirm(`Delete this item? ${having} here have it.`) && send({})) : "",
      note,
    );
    form.onsubmit = (event) => {
      event.preventDefault();
      send({ points: points.value, label: label.value });
    };
    form.addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
    place.replaceChildren(form);
    points.focus();
  }
}

function signed(points) {
  return points > 0 ? `+${points}` : String(points).replace("-", "−");
}
