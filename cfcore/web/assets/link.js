// The way to the server, and the typing that has not reached it yet.

import { element } from "./dom.js";

const PATIENCE_MS = 20_000;
const LONGEST_PAUSE_MS = 4000;
const DRAFT_DELAY_MS = 700;

export class Refusal extends Error {
  constructor(status, body) {
    super(body.error ?? "Something went wrong. Reload the page to carry on.");
    this.status = status;
    this.signIn = Boolean(body.sign_in);
  }
}

// Requests go one at a time and in order, and are repeated until answered. Repeating one costs no attempt.
export class Link {
  constructor() {
    this.queue = Promise.resolve();
    this.closed = false;
    this.banner = element("p", { className: "trouble", role: "alert" });
  }

  send(path, body) {
    const answer = this.queue.then(() => this.persist(path, typeof body === "function" ? body() : body));
    this.queue = answer.catch(() => {});
    return answer;
  }

  async persist(path, body) {
    for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const response = await request(path, body).catch(() => null);
      const answer = await response?.json().catch(() => null);
      if (response?.ok && answer) {
        this.banner.replaceChildren();
        return answer;
      }
      if (this.closed || (response && !response.ok && response.status <= 500)) {
        throw new Refusal(response?.status, answer ?? {});
      }
      const waiting = `${answer?.error ?? "No connection just now."} Your typing is kept, and we will keep trying.`;
      if (this.banner.textContent !== waiting) this.banner.textContent = waiting;
      // Jitter, so that a whole room does not come back in the same instant.
      await new Promise((resolve) => setTimeout(resolve, pause * (0.5 + Math.random())));
    }
  }

  report(error) {
    if (!(error instanceof Refusal)) throw error;
    this.banner.replaceChildren(error.message);
    if (error.signIn) {
      const href = `/sign-in?next=${encodeURIComponent(location.pathname + location.search)}`;
      this.banner.append(" ", element("a", { href }, "Sign in"));
    }
  }
}

export function request(path, body) {
  const text = body && JSON.stringify(body);
  // keepalive lets a request outlive its page, but browsers refuse it for a long body.
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: text, keepalive: text.length < 15_000 };
  return fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS), ...post });
}

// Typing stays in this browser's storage until the server has it.
export class Drafts {
  constructor(key, link, path, wrap) {
    Object.assign(this, { key: `cflab:${key}`, link, path, wrap, unsaved: {}, onSaved() {}, onRefused: (error) => link.report(error) });
    this.unsaved = this.stored();
    this.leaving = () => this.isEmpty() || request(path, wrap(this.unsaved)).catch(() => {});
    addEventListener("pagehide", this.leaving);
  }

  isEmpty() {
    return Object.keys(this.unsaved).length === 0;
  }

  typed(name, text) {
    this.unsaved[name] = text;
    this.store((stored) => (stored[name] = text));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), DRAFT_DELAY_MS);
  }

  async flush() {
    clearTimeout(this.timer);
    if (this.isEmpty() || this.queued) return;
    this.queued = true;
    let sent;
    try {
      await this.link.send(this.path, () => {
        this.queued = false;
        return this.wrap((sent = { ...this.unsaved }));
      });
      this.forget(sent);
    } catch (error) {
      this.onRefused(error);
    }
  }

  // Whatever was typed since stays.
  forget(texts) {
    const drop = (from) => Object.keys(texts).forEach((name) => from[name] === texts[name] && delete from[name]);
    drop(this.unsaved);
    this.store(drop);
    if (this.isEmpty()) this.onSaved();
  }

  stored() {
    try {
      return JSON.parse(localStorage.getItem(this.key)) ?? {};
    } catch {
      return {}; // storage can be blocked; the server still gets every draft
    }
  }

  store(change) {
    const stored = this.stored();
    change(stored);
    try {
      Object.keys(stored).length ? localStorage.setItem(this.key, JSON.stringify(stored)) : localStorage.removeItem(this.key);
    } catch {}
  }

  // What is unsaved stays in storage, for whoever takes over the key.
  discard() {
    clearTimeout(this.timer);
    removeEventListener("pagehide", this.leaving);
  }

  close() {
    this.discard();
    this.flush();
  }
}
