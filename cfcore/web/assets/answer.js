// A choice, a number or a piece of writing. It uses the same routes as a lab, for a single box.

import { element } from "./dom.js";
import { clashNote, Drafts, other } from "./drafts.js";
import { Link } from "./link.js";
import { both, edit, merged } from "./merge.js";

const NAME = "answer";
const FORBIDDEN = 403;

export class Answer {
  constructor(root, workId, firstPage) {
    Object.assign(this, { workId, path: `/api/work/${workId}`, link: new Link(), body: element("div"), clash: element("div") });
    root.append(this.body, this.clash, this.link.banner);
    this.returned = () => this.drafts && this.catchUp();
    addEventListener("focus", this.returned);
    this.attempt(async () => this.draw(firstPage ?? (await this.link.send(this.path))));
  }

  close() {
    removeEventListener("focus", this.returned);
    this.link.closed = true;
    this.drafts?.close();
  }

  async attempt(action) {
    try {
      await action();
    } catch (error) {
      if (this.drafts && error.status === FORBIDDEN) await this.catchUp();
      this.link.report(error);
    }
  }

  async catchUp() {
    try {
      const now = await this.link.send(this.path);
      if (now.closed !== this.closed) return this.draw(now);
      this.take(now);
    } catch (error) {
      this.link.report(error);
    }
  }

  take(now) {
    this.drafts.heard(now.saved);
    this.apply(now);
  }

  get text() {
    if (!this.form.querySelector("fieldset")) return this.inputs[0].value;
    return this.inputs.filter((input) => input.checked).map((input) => input.value).join(", ");
  }

  set text(text) {
    if (text === this.text) return;
    if (this.form.querySelector("fieldset")) this.inputs.forEach((input) => (input.checked = text.includes(input.value)));
    else {
      // Only the stretch that differs is replaced, so the caret stays where its owner is writing.
      const change = edit(this.text, text);
      this.inputs[0].setRangeText(change.text, change.start, change.end, "preserve");
    }
    this.describe();
  }

  draw(page) {
    this.drafts?.discard();
    this.closed = page.closed;
    this.body.innerHTML = page.html;
    this.form = this.body.querySelector("form");
    this.inputs = [...this.form.querySelectorAll(`[name=${NAME}]`)];
    const drafts = (this.drafts = new Drafts(`${page.owner}:${this.workId}`, this.link, `${this.path}/drafts`, page.saved, (answers) => ({ code: page.code, answers })));
    drafts.onText = (_, text) => (this.text = text);
    drafts.onSaved = () => this.saving(this.text ? "Saved." : "It saves as you go.");
    drafts.onClash = (_, theirs) => this.offerChoice(theirs);
    drafts.onRefused = (error) => {
      this.saving("Not saved.");
      this.attempt(() => Promise.reject(error));
    };
    this.form.oninput = () => {
      this.saving("Saving…");
      drafts.typed(NAME, this.text);
      this.describe();
      if ("poll" in this.form.dataset && this.text) this.form.requestSubmit();
    };
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.link.dismiss();
      this.attempt(() => this.check());
    };
    this.apply(page);
    if (drafts.isEmpty()) return drafts.onSaved();
    this.text = drafts.unsaved[NAME];
    drafts.flush();
  }

  apply({ status, typed, feedback, notice }) {
    this.typed = typed;
    this.form.dataset.status = status;
    this.body.querySelector(".notice").textContent = notice;
    if (feedback !== this.feedback || !this.form.querySelector(".feedback").innerHTML) this.form.querySelector(".feedback").innerHTML = feedback;
    this.feedback = feedback;
    this.describe();
  }

  // A verdict holds only for the answer that it was given for.
  describe() {
    const edited = this.text !== this.typed;
    this.form.classList.toggle("edited", edited);
    for (const input of this.inputs) input.ariaInvalid = !edited && ["wrong", "unreadable"].includes(this.form.dataset.status);
  }

  saving(words) {
    this.form.querySelector("[data-saves]")?.replaceChildren(words);
  }

  async check() {
    const say = (words) => this.form.querySelector(".outcome:not([data-saves])")?.replaceChildren(words);
    if (!this.text.trim()) return say("Give an answer first.");
    say("Checking…");
    const result = await this.drafts.send(`${this.path}/check`, { [NAME]: this.text }, [NAME]).finally(() => say(""));
    this.apply(result);
    say(result.tally);
  }

  offerChoice(theirs) {
    if (theirs === null) return this.clash.replaceChildren();
    const keep = (text) => () => {
      this.drafts.choose(NAME, text());
      this.inputs[0].focus();
    };
    const isWriting = this.inputs[0].matches("textarea");
    const together = isWriting && other.isMate && merged(this.drafts.seen[NAME][0], this.text, theirs);
    if (together) return this.drafts.choose(NAME, together);
    const keepBoth = theirs && isWriting && { "Keep both": keep(() => both(theirs, this.text)) };
    this.saving("");
    this.clash.replaceChildren(clashNote(theirs, { ...keepBoth, [other.keepTheirs]: keep(() => theirs), [other.keepMine]: keep(() => this.text) }));
  }
}
