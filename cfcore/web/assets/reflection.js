// A text box that saves itself as it is typed in.

import { element } from "./dom.js";
import { Drafts, Link } from "./link.js";

const PATH = "/api/reflection";

export class Reflection {
  constructor(root) {
    this.link = new Link();
    root.append(this.link.banner);
    this.link.send(PATH).then(
      (saved) => this.draw(root, saved),
      (error) => this.link.report(error),
    );
  }

  draw(root, { text, owner }) {
    const state = element("p", { className: "outcome" }, text ? "Saved." : "It saves as you type.");
    this.drafts = new Drafts(`${owner}:reflection`, this.link, PATH, (unsaved) => ({ owner, text: unsaved.text ?? box.value }));
    this.drafts.onSaved = () => (state.textContent = "Saved.");
    const box = element("textarea", { name: "reflection", ariaLabel: "Your reflection", rows: 10, value: this.drafts.unsaved.text ?? text });
    box.oninput = () => {
      state.textContent = "Saving…";
      this.drafts.typed("text", box.value);
    };
    root.prepend(box, state);
    this.drafts.flush();
  }

  close() {
    this.link.closed = true;
    this.drafts?.close();
  }
}
