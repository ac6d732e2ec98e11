// A document's text beside its preview. Typing stays in this browser's storage until it is saved.

import { button, element } from "./dom.js";
import { Link } from "./link.js";
import { recall, remember } from "./storage.js";

const DELAY_MS = 350;

// A draft lies in the tab's storage, so that a reload finds its own, and in the browser's, which outlasts the tab.
const PLACES = ["sessionStorage", "localStorage"];
const keyOf = (name) => `cflab:document:${name}`;
const keepDraft = (name, draft) => PLACES.forEach((place) => remember(place, keyOf(name), draft));

const editors = new Map();
let lastOccasion;

// The server says that a draft has been saved or discarded. It repeats that on every run, with the same `occasion`.
export function forgetDraft({ name, occasion }) {
  if (occasion === lastOccasion) return;
  lastOccasion = occasion;
  keepDraft(name, {});
  editors.get(name)?.show(editors.get(name).stored);
}

export class Editor {
  // `text` is what is stored, `name` tells one editor's storage from another's, and `report` tells Streamlit.
  constructor(root, { text, name, starts, inserts }, report) {
    Object.assign(this, { stored: text, pristine: text, told: text, name, report, link: new Link() });
    editors.set(name, this);
    this.box = element("textarea", { ariaLabel: "The document, in Markdown", spellcheck: false, wrap: "off" });
    this.gutter = element("pre", { className: "gutter", ariaHidden: "true" });
    this.state = element("p", { className: "state", role: "status" });
    this.preview = element("div", { className: "preview", role: "region", ariaLabel: "Preview", tabIndex: 0 });
    const start = element("select", { ariaLabel: "Start from" }, element("option", { value: "" }, "Start from…"));
    start.append(...Object.entries(starts).map(([label, value]) => element("option", { value }, label)));
    const mayReplace = () => this.box.value === this.pristine || confirm("Replace your text with this one?");
    start.onchange = () => {
      if (start.value && mayReplace()) this.replace(start.value);
      start.value = "";
    };
    const file = element("input", { type: "file", accept: ".md,.txt", hidden: true });
    file.onchange = async () => {
      if (file.files[0] && mayReplace()) this.replace(await file.files[0].text());
      file.value = "";
    };
    this.discard = button("Discard my changes", () => confirm("Go back to the text that this started from?") && this.replace(text));
    const tools = element("div", { className: "tools" }, start, button("Open a file", () => file.click()), file, button("Download", () => this.download()), this.discard);
    const adders = element("div", { className: "tools" }, "Insert", ...Object.entries(inserts).map(([label, block]) => button(label, () => this.insert(block))));
    const source = element("div", { className: "source-text" }, this.gutter, this.box);
    root.append(element("div", { className: "toolbars" }, tools, adders), this.state, element("div", { className: "panes" }, source, this.preview), this.link.banner);

    this.box.oninput = () => {
      keepDraft(name, { over: text, text: this.box.value });
      this.number();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.refresh(), DELAY_MS);
    };
    this.box.onblur = () => this.tell();
    this.box.onscroll = () => (this.gutter.scrollTop = this.box.scrollTop);
    this.preview.onclick = ({ target }) => target.closest("[data-line]") && this.goTo(Number(target.closest("[data-line]").dataset.line));
    const draft = PLACES.map((place) => recall(place, keyOf(name))).find((each) => "text" in each && each.text !== text);
    // One that was typed over another version, as when a colleague has saved since, is only offered.
    if (draft && draft.over !== text) tools.append(button("Bring back what I last typed here", () => mayReplace() && this.replace(draft.text)));
    this.show(draft?.over === text ? draft.text : text);
  }

  close() {
    clearTimeout(this.timer);
    this.link.closed = true;
    if (editors.get(this.name) === this) editors.delete(this.name);
  }

  show(text) {
    this.box.value = text;
    this.refresh();
  }

  tell() {
    if (this.told !== this.box.value) this.report((this.told = this.box.value));
  }

  number() {
    const lines = this.box.value.split("\n").map((_, at) => (at + 1 === this.faultLine ? element("mark", {}, `${at + 1}\n`) : `${at + 1}\n`));
    this.gutter.replaceChildren(...lines, "\n");
    this.gutter.scrollTop = this.box.scrollTop;
  }

  async refresh() {
    const text = this.box.value;
    this.discard.disabled = text === this.stored;
    this.tell();
    this.number();
    const result = await this.link.send("/api/documents/preview", { text }).catch((error) => this.link.report(error));
    if (!result || text !== this.box.value) return;
    this.link.dismiss();
    this.faultLine = result.line;
    this.number();
    this.state.classList.toggle("fault", Boolean(result.fault));
    this.preview.classList.toggle("stale", Boolean(result.fault));
    if (!result.fault) {
      this.state.textContent = result.summary;
      this.preview.innerHTML = result.html;
      return;
    }
    this.state.replaceChildren(button(`Line ${result.line}`, () => this.goTo(result.line), "link"), `: ${result.fault}`);
  }

  goTo(line) {
    const lines = this.box.value.split("\n");
    const from = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.box.focus();
    this.box.setSelectionRange(from, from + (lines[line - 1]?.length ?? 0));
    this.box.scrollTop = (line - 4) * parseFloat(getComputedStyle(this.box).lineHeight);
  }

  // Through the browser's own editing, so that Undo takes it back.
  write(text, from, to) {
    this.box.focus();
    this.box.setSelectionRange(from, to);
    if (!document.execCommand("insertText", false, text)) this.box.setRangeText(text, from, to, "end");
    this.box.oninput();
  }

  replace(text) {
    this.write(text, 0, this.box.value.length);
    this.pristine = this.box.value;
    this.goTo(1);
    this.box.setSelectionRange(0, 0);
  }

  // After the line with the caret, or after the block that it is in. With the caret at the very top, at the end.
  insert(block) {
    const text = this.box.value;
    let at = this.box.selectionEnd ? `${text}\n`.indexOf("\n", this.box.selectionEnd) : text.length;
    if (text.slice(0, at).match(/^```/gm)?.length % 2) at = text.includes("\n```", at) ? text.indexOf("\n```", at) + 4 : text.length;
    this.write(`\n\n${block}\n`, at, at);
  }

  download() {
    const href = URL.createObjectURL(new Blob([this.box.value], { type: "text/markdown" }));
    element("a", { href, download: "document.md" }).click();
    URL.revokeObjectURL(href);
  }
}
