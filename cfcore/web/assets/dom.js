export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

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
