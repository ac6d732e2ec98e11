// Streamlit calls this on every run of a page. A widget is built once, and again only if its data changes.

import { Document } from "./document.js";
import { Editor, forgetDraft } from "./editor.js";
import { Marking } from "./marking.js";
import { Pipeline } from "./pipeline.js";
import { Charts } from "./plots.js";
import { sortOnClick } from "./sorting.js";
import { watchScrollers } from "./dom.js";

const addressOf = (problem) => `?${new URLSearchParams({ problem })}`;

const widgets = {
  practice: (root, data, component) => {
    const nameProblem = () => history.replaceState(history.state, "", addressOf(data.problem));
    if (data.inAddress) nameProblem();
    return new Document(root, `/api/work/${data.work}/document`, (work, problem) => {
      nameProblem(); // so that Back returns to it
      history.pushState(null, "", addressOf(problem));
      mount({ ...component, data: { ...data, work, problem, inAddress: true } });
      dispatchEvent(new PopStateEvent("popstate")); // which tells Streamlit of the new address
    });
  },
  document: (root, data) => new Document(root, data.path),
  editor: (root, data, component) => new Editor(root, data, (text) => component.setStateValue("text", text)),
  forget: (_, data) => (forgetDraft(data), { close() {} }),
  marking: (root, data) => new Marking(root, data),
  pipeline: (root, _, component) => new Pipeline(root, (choices) => component.setTriggerValue("edit", choices)),
  sorting: (root, _, component) => sortOnClick(root, (order) => component.setStateValue("order", order)),
  html: (root, data) => {
    root.innerHTML = data.html;
    for (const button of root.querySelectorAll("[data-full-screen]")) {
      button.hidden = !document.fullscreenEnabled; // as on an iPhone, or inside an LMS
      button.onclick = () => button.parentElement.requestFullscreen();
    }
    const [unwatch, charts] = [watchScrollers(root), new Charts(root)];
    return { close: () => (unwatch(), charts.close()) };
  },
};

const styled = new Promise((resolve) => {
  const href = new URL("lab.css", import.meta.url);
  document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: resolve, onerror: resolve }));
});

const mounted = new WeakMap();

export async function mount(component) {
  await styled;
  const { parentElement, data } = component;
  const unmount = () => {
    mounted.get(parentElement)?.widget.close();
    mounted.get(parentElement)?.root.remove();
    mounted.delete(parentElement);
  };
  const identity = JSON.stringify(data);
  if (mounted.get(parentElement)?.identity !== identity) {
    unmount();
    const root = Object.assign(document.createElement("div"), { className: `cf cf-${data.widget}` });
    parentElement.append(root);
    mounted.set(parentElement, { identity, root, widget: widgets[data.widget](root, data, component) });
  }
  return unmount;
}
