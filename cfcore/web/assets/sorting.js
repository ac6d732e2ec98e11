// Sorting a long table by its headings.

let pressed;

// The server sorts, since the page may hold only some of the rows. It then draws the table anew.
export function sortOnClick(root, report) {
  const place = root.closest("[data-testid=stVerticalBlock]");
  const click = ({ target }) => {
    const heading = target.closest("button[data-column]");
    if (!heading) return;
    pressed = { place, column: heading.dataset.column };
    report(heading.value);
  };
  if (pressed?.place === place && document.activeElement === document.body) place.querySelector(`[data-column="${pressed.column}"]`)?.focus();
  place.addEventListener("click", click);
  return { close: () => place.removeEventListener("click", click) };
}
