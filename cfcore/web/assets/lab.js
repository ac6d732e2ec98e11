// A lab in the browser. The server draws and marks everything; this sends the typing and swaps in the answers.

import { BOX, describe, fieldOf, joinLines, openSlot, setVerdict } from "./boxes.js";
import { dismissConnectionDialogs, element, watchScrollers } from "./dom.js";
import { clashNote, Drafts, other } from "./drafts.js";
import { Link } from "./link.js";
import { Pictures } from "./pictures.js";
import { Reference } from "./reference.js";

const EARNED = ["correct", "carried"];
const FORBIDDEN = 403;
const PROBLEM_CHANGED = 409;

export class Lab {
  constructor(root, workId, showWork, firstPage) {
    Object.assign(this, { root, workId, showWork, path: `/api/work/${workId}`, link: new Link(), rungs: {} });
    this.body = element("div");
    this.voice = element("p", { className: "voice", role: "status" });
    root.append(this.body, this.link.banner, this.voice);
    this.stopWatching = watchScrollers(root);
    this.stopDismissing = dismissConnectionDialogs();

    root.addEventListener("input", ({ target }) => target.matches(BOX) && this.typed(target));
    root.addEventListener("focusin", ({ target }) => target.matches(BOX) && openSlot(target));
    root.addEventListener("scroll", ({ target }) => target.querySelectorAll(`.slot.open ${BOX}`).forEach(openSlot), true);
    // Enter checks. Some phones' keyboards send it only as a line break.
    const enter = (event) => {
      const pressed = event.key === "Enter" || ["insertLineBreak", "insertParagraph"].includes(event.inputType);
      if (!pressed || event.isComposing || !event.target.matches(BOX)) return;
      event.preventDefault();
      event.target.form.requestSubmit();
    };
    root.addEventListener("keydown", enter);
    root.addEventListener("beforeinput", enter);
    root.addEventListener("submit", (event) => {
      event.preventDefault();
      this.link.dismiss();
      this.attempt(() => this.check(event.target));
    });
    root.addEventListener("click", ({ target, detail: clicks }) => {
      const control = target.closest("[data-do]");
      // The second click of a double click would land on the button that the first one brought up.
      if (clicks > 1 && control?.matches("button")) return;
      if (target.dataset.mirror) this.input(target.dataset.mirror)?.focus();
      if (!control || (control.dataset.confirm && !confirm(control.dataset.confirm))) return;
      this.link.dismiss();
      this.attempt(() => this[control.dataset.do](control));
    });
    this.returned = () => this.drafts && this.catchUp();
    addEventListener("focus", this.returned);
    this.attempt(async () => {
      this.draw(firstPage ?? (await this.link.send(this.path)));
      if (!Lab.followsAnother) return;
      this.root.querySelector("button").focus({ preventScroll: true });
      this.root.scrollIntoView({ block: "start" });
      Lab.followsAnother = false;
    });
  }

  close() {
    removeEventListener("focus", this.returned);
    this.link.closed = true;
    this.drafts?.close();
    this.pictures?.close();
    this.reference?.close();
    this.stopWatching();
    this.stopDismissing();
  }

  async attempt(action) {
    try {
      await action();
    } catch (error) {
      if (this.drafts && [PROBLEM_CHANGED, FORBIDDEN].includes(error.status)) await this.catchUp();
      this.link.report(error);
    }
  }

  // With what other tabs, staff and the clock have done since the page was drawn.
  catchUp() {
    const update = async () => {
      const now = await this.link.send(`${this.path}/boxes`);
      if (now.code !== this.code || now.closed !== this.closed) return this.draw(await this.link.send(this.path));
      this.drafts.heard(now.saved);
      this.apply(now);
    };
    return (this.catchingUp ??= update().catch((error) => this.link.report(error)).finally(() => (this.catchingUp = null)));
  }

  // What mates at a table have done. It is complete, so nothing needs fetching.
  take(now) {
    const typing = this.body.contains(document.activeElement) && document.activeElement;
    const help = Object.entries(now.help).filter(([name]) => now.boxes[name].rung !== this.rungs[name]);
    this.taking = true;
    this.drafts.heard(now.saved);
    this.taking = false;
    this.apply({ ...now, help: Object.fromEntries(help) });
    for (const [name, text] of Object.entries(this.drafts.unsaved)) this.show(name, text);
    if (typing.name && !typing.isConnected) this.input(typing.name)?.focus({ preventScroll: true });
  }

  input(name) {
    return this.inputs(name)[0];
  }

  // Two similarities can share a norm, so a name may stand in more than one place.
  inputs(name) {
    return this.body.querySelectorAll(`textarea[name="${CSS.escape(name)}"]`);
  }

  draw(page) {
    this.pictures?.close();
    this.reference?.close();
    this.drafts?.discard();
    this.code = page.code;
    this.closed = page.closed;
    this.body.innerHTML = page.html;
    this.reference = new Reference(this.body, async (cell) => (await this.link.send(`${this.path}/needs?${new URLSearchParams({ cell })}`)).html);
    this.pictures = new Pictures(this.body, this.path);
    this.drafts = new Drafts(`${page.owner}:${this.workId}:${page.matrix}`, this.link, `${this.path}/drafts`, page.saved, (answers) => ({ code: page.code, answers }));
    this.drafts.onRefused = (error) => this.attempt(() => Promise.reject(error));
    this.drafts.onText = (name, text) => this.show(name, text) && !this.taking && this.catchUp();
    this.drafts.onClash = (name, theirs) => this.clash(name, theirs);
    for (const [name, text] of Object.entries(this.drafts.unsaved)) this.show(name, text);
    this.drafts.flush();
    this.apply(page);
  }

  apply({ boxes, help = {}, notice, summary, done, known, latest }) {
    for (const [name, html] of Object.entries(help)) {
      fieldOf(this.input(name)).closest(".question").querySelector(".help").innerHTML = html;
      this.rungs[name] = boxes[name].rung;
    }
    for (const [name, box] of Object.entries(boxes)) {
      for (const input of this.inputs(name)) {
        const field = fieldOf(input);
        const next = field.querySelector(".next");
        // A step's tally is about its last check, and stops being true when a verdict follows another.
        if (field.dataset.status !== box.status) field.closest(".step").querySelector(".outcome")?.replaceChildren();
        setVerdict(input, box);
        if (next && (name in help || !next.contains(document.activeElement))) next.innerHTML = box.next;
      }
      for (const mirror of this.body.querySelectorAll(`[data-mirror="${CSS.escape(name)}"]`)) {
        mirror.textContent = box.mirror.text;
        mirror.dataset.shows = box.mirror.status;
        mirror.style.backgroundColor = box.mirror.tint;
      }
    }
    this.body.querySelectorAll(BOX).forEach(describe);
    this.body.querySelector(".notice").textContent = notice;
    this.body.querySelector(".summary").innerHTML = summary;
    this.reference.showProgress(done);
    this.pictures.refresh(known, latest);
  }

  typed(input) {
    joinLines(input);
    this.show(input.name, input.value);
    this.drafts.typed(input.name, input.value);
  }

  // Says whether any box had other text.
  show(name, text) {
    const inputs = [...this.inputs(name)];
    const behind = inputs.filter((input) => input.value !== text);
    behind.forEach((input) => (input.value = text));
    inputs.forEach(describe);
    return behind.length > 0;
  }

  clash(name, theirs) {
    for (const input of this.inputs(name)) {
      const field = fieldOf(input);
      const keep = (text) => () => {
        this.drafts.choose(name, text());
        input.focus();
      };
      field.querySelector(".clash")?.remove();
      if (theirs === null) continue;
      field.append(clashNote(theirs, { [other.keepTheirs]: keep(() => theirs), [other.keepMine]: keep(() => input.value) }));
      if (input === document.activeElement) field.lastChild.scrollIntoView({ block: "nearest" });
    }
  }

  async check(form) {
    const inputs = [...form.querySelectorAll(BOX)];
    const answers = Object.fromEntries(inputs.filter((input) => input.value.trim()).map((input) => [input.name, input.value]));
    const outcome = form.querySelector(".outcome");
    const from = document.activeElement; // in Safari, never the button that was pressed
    if (!outcome) return;
    if (!Object.keys(answers).length) return this.say(outcome, "Type an answer first.");
    // What was only left standing in this tab must not overwrite what another tab has saved since.
    const meant = (name) => name === from.name || this.drafts.isFresh(name);
    outcome.textContent = "Checking…";
    let result;
    try {
      result = await this.drafts.send(`${this.path}/check`, answers, Object.keys(answers).filter(meant));
    } finally {
      outcome.textContent = "";
    }
    this.apply(result);
    this.say(outcome, result.tally, result.said);
    const stillThere = from === document.activeElement && from.matches(BOX) && from.value === answers[from.name];
    if (stillThere && EARNED.includes(result.boxes[from.name]?.status)) {
      inputs.slice(inputs.indexOf(from) + 1).find((input) => !input.value)?.focus();
    } else if (from === document.activeElement) {
      const located = [from, ...inputs].find((input) => result.boxes[input.name]?.sources.length);
      if (located) this.reference.follow(located);
      else if (from.matches(BOX)) this.reference.showSources(from);
      if (stillThere) from.closest("[data-status]").scrollIntoView({ block: "nearest" });
    }
  }

  say(place, words, spoken = words) {
    place.textContent = words;
    this.voice.replaceChildren(element("span", {}, spoken));
  }

  // What each `data-do` control does.

  async help(button) {
    const question = button.closest(".question");
    const cell = question.querySelector(".field").dataset.cell;
    this.drafts.flush();
    const result = await this.link.send(`${this.path}/help`, { code: this.code, cell, rung: Number(button.dataset.rung) });
    this.apply(result);
    this.drafts.heard(result.saved);
    const help = question.querySelector(".help");
    for (const input of help.querySelectorAll(BOX)) this.show(input.name, this.drafts.unsaved[input.name] ?? input.value);
    (help.querySelector(".solution") ? help : (help.querySelector(BOX) ?? help)).focus({ preventScroll: true });
    help.scrollIntoView({ block: "nearest" });
  }

  async working(button) {
    const question = button.closest(".question");
    const { html } = await this.link.send(`${this.path}/working?${new URLSearchParams({ cell: question.querySelector(".field").dataset.cell })}`);
    question.querySelector(".help").innerHTML = html;
    question.querySelector(".help").focus();
  }

  async guess(button) {
    const place = button.closest(".why");
    const guessed = { code: this.code, step: place.closest(".step").dataset.step, option: button.dataset.option };
    place.innerHTML = (await this.link.send(`${this.path}/guess`, guessed)).html;
    place.focus({ preventScroll: true });
  }

  async all(toggle) {
    this.drafts.flush();
    this.draw(await this.link.send(`${this.path}/ask-all`, { wanted: toggle.checked }));
    this.body.querySelector("[data-do=all]").focus();
  }

  async restart() {
    Object.keys(this.drafts.unsaved).forEach((name) => this.drafts.forget(name));
    this.draw(await this.link.send(`${this.path}/start-over`, {}));
    this.body.querySelector("[data-do=restart]").focus();
    this.voice.textContent = "Every answer is cleared.";
  }

  async share(button) {
    try {
      await navigator.clipboard.writeText(location.href);
      this.say(button, "Link copied");
    } catch {
      prompt("This link opens the same problem:", location.href);
    }
  }

  // By a route, which is tried until it answers. Streamlit drops an event that it gets first after a restart.
  async another(button) {
    if (this.drawing) return;
    this.drawing = true;
    const wanted = { example: "example" in button.dataset };
    const { work, problem } = await this.link.send(`${this.path}/another`, wanted).finally(() => (this.drawing = false));
    if (this.link.closed) return; // they have left the page meanwhile
    Lab.followsAnother = true;
    this.showWork(work, problem);
  }

  jump(button) {
    this.input(button.dataset.to).focus();
  }

  table(button) {
    this.reference.choose(button.dataset.table);
  }
}
