// Typing that the server does not have yet. It stays in this browser's storage until it does.
//
// Each save names the texts that this tab has seen in the box. If the server holds another, some other tab wrote
// it: nothing is overwritten, and the person chooses.

import { element } from "./dom.js";
import { request } from "./link.js";
import { recall, remember } from "./storage.js";

const DELAY_MS = 700;
const SILENT = { onSaved() {}, onText() {}, onClash() {} };

// Who else may write in a box.
export const other = { isMate: false, name: "Another tab", keepTheirs: "Keep the other tab's", keepMine: "Keep this tab's" };

export function shareWithMates() {
  Object.assign(other, { isMate: true, name: "Someone at your table", keepTheirs: "Keep theirs", keepMine: "Keep mine" });
}

export class Drafts {
  // `saved` has the server's text for every box, and `wrap` turns texts into a request's fields.
  constructor(key, link, path, saved, wrap) {
    Object.assign(this, { key: `cflab:${key}`, link, path, wrap, ...SILENT, onRefused: (error) => link.report(error) });
    this.seen = Object.fromEntries(Object.entries(saved).map(([name, text]) => [name, [text]]));
    this.unsaved = {};
    this.clashes = {}; // the other tab's text, where this one has typed something else
    this.underWay = new Set();
    for (const [name, entry] of Object.entries(this.stored())) {
      if (!(name in saved)) continue;
      this.seen[name] = entry.seen ?? this.seen[name];
      this.typed(name, entry.text ?? entry); // release 0.1.0 stored the bare text
    }
    this.leaving = () => this.isEmpty() || request(path, this.body(this.unsaved)).catch(() => {});
    addEventListener("pagehide", this.leaving);
  }

  isEmpty() {
    return Object.keys(this.unsaved).length === 0;
  }

  // Typed here a moment ago, and not since in another tab of this browser.
  isFresh(name) {
    return name in this.unsaved && !(name in this.clashes) && this.stored()[name]?.text === this.unsaved[name];
  }

  typed(name, text) {
    this.unsaved[name] = text;
    this.store((stored) => (stored[name] = { text, seen: this.seen[name] }));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), DELAY_MS);
  }

  async flush() {
    clearTimeout(this.timer);
    const texts = Object.fromEntries(Object.entries(this.unsaved).filter(([name]) => !(name in this.clashes)));
    if (!Object.keys(texts).length) return;
    // Without a connection, saves would pile up. One that is last in the queue takes the newer texts.
    if (this.waiting) return Object.assign(this.waiting, texts);
    try {
      const sent = this.send(this.path, texts);
      this.waiting = texts;
      await sent;
      this.link.dismiss(this.refusal ?? null);
    } catch (error) {
      this.onRefused((this.refusal = error));
      if (error.status === 400 && Object.keys(texts).length > 1) this.sendApart(Object.keys(texts));
    }
  }

  // One text that is refused, for its length say, must not keep the others from being saved.
  sendApart(names) {
    for (const name of names.filter((name) => name in this.unsaved)) {
      this.send(this.path, { [name]: this.unsaved[name] }).catch(() => {});
    }
  }

  // The boxes named in `insisted` are written whatever the server holds, unless that may be a mate's typing.
  async send(path, texts, insisted = []) {
    this.waiting = null;
    this.underWay.add(texts);
    const body = () => {
      if (this.waiting === texts) this.waiting = null;
      return this.body(texts, insisted);
    };
    const answer = await this.link.send(path, body).finally(() => this.underWay.delete(texts));
    this.heard(answer.saved);
    return answer;
  }

  body(texts, insisted = []) {
    const seen = {};
    for (const [name, text] of Object.entries(texts)) {
      if (other.isMate || !insisted.includes(name)) seen[name] = this.seen[name];
      // The page may close before the answer comes, and must not then take this text for another tab's.
      this.seen[name] = [...new Set([...this.seen[name], text])];
      this.changeEntry(name, (stored) => (stored[name].seen = this.seen[name]));
    }
    return { ...this.wrap(texts), seen };
  }

  // Takes in what the server holds.
  heard(saved) {
    for (const [name, text] of Object.entries(saved)) {
      if ([...this.underWay].some((texts) => name in texts)) continue;
      if (!(name in this.unsaved)) {
        this.seen[name] = [text];
        this.onText(name, text);
      } else if (this.seen[name].includes(text) || text === this.unsaved[name]) {
        this.settle(name, text);
      } else if (this.clashes[name] !== text) {
        this.onClash(name, (this.clashes[name] = text));
      }
    }
    if (this.isEmpty()) this.onSaved();
  }

  // This tab now knows that the server holds `text`.
  settle(name, text) {
    this.seen[name] = [text];
    if (text === this.unsaved[name]) this.forget(name);
    if (!(name in this.clashes)) return;
    delete this.clashes[name];
    this.onClash(name, null);
  }

  // Ends a clash with the text that the person chose.
  choose(name, text) {
    this.settle(name, this.clashes[name]);
    this.typed(name, text);
    this.onText(name, text);
    this.flush();
  }

  forget(name) {
    this.changeEntry(name, (stored) => delete stored[name]);
    delete this.unsaved[name];
  }

  stored() {
    return recall("localStorage", this.key);
  }

  store(change) {
    const stored = this.stored();
    change(stored);
    remember("localStorage", this.key, stored);
  }

  // Tabs share the storage, so an entry with other typing in it is left alone.
  changeEntry(name, change) {
    if (name in this.unsaved && this.stored()[name]?.text === this.unsaved[name]) this.store(change);
  }

  // What is unsaved stays in storage, for whoever takes over the key.
  discard() {
    Object.assign(this, SILENT);
    clearTimeout(this.timer);
    removeEventListener("pagehide", this.leaving);
  }

  close() {
    this.discard();
    this.flush();
  }
}

// What another tab saved, and a button for each way on. `choices` maps a label to what it does.
export function clashNote(theirs, choices) {
  const buttons = Object.entries(choices).map(([label, onclick]) => element("button", { type: "button", onclick }, label));
  return element(
    "div",
    { className: "clash", role: "alert" },
    element("p", {}, element("b", {}, "Not saved. "), theirs ? `${other.name} has saved this here meanwhile:` : `${other.name} has cleared this meanwhile.`),
    theirs && element("blockquote", { tabIndex: 0 }, theirs),
    element("div", { className: "choices" }, ...buttons),
  );
}
