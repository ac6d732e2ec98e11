export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (label, onclick, className = "") => element("button", { type: "button", onclick, className }, label);

// A table that overflows must be reachable by keyboard; one that fits would only be a stop in the way.
export function watchScrollers(root) {
  const observer = new ResizeObserver(() => {
    for (const scroller of root.querySelectorAll(".scroller, .equation")) {
      const overflows = scroller.scrollWidth > scroller.clientWidth || (scroller.closest(".reference") && scroller.scrollHeight > scroller.clientHeight);
      overflows ? scroller.setAttribute("tabindex", "0") : scroller.removeAttribute("tabindex");
    }
  });
  observer.observe(root);
  root.addEventListener("tables-changed", () => {
    observer.unobserve(root);
    observer.observe(root);
  });
  return () => observer.disconnect();
}

// Streamlit covers the page when it loses its own connection. Our widgets keep working without it, and say
// for themselves when the server is out of reach.
export function dismissConnectionDialogs() {
  let focused;
  const remember = ({ target }) => target.closest(".cf") && (focused = target);
  const observer = new MutationObserver(() => {
    const dialog = document.querySelector("[data-testid=stDialog]");
    if (!dialog?.textContent.startsWith("Connection error")) return;
    dialog.querySelector("button[aria-label=Close]")?.click();
    requestAnimationFrame(() => focused?.focus({ preventScroll: true }));
  });
  observer.observe(document.body, { childList: true, subtree: true });
  document.addEventListener("focusin", remember);
  return () => {
    observer.disconnect();
    document.removeEventListener("focusin", remember);
  };
}

export function clockFace(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  return hours > 47 ? `${Math.floor(hours / 24)} days` : hours ? `${hours}:${two(minutes)}:${two(seconds % 60)}` : `${minutes}:${two(seconds % 60)}`;
}
