export default function ({ data, parentElement, setTriggerValue }) {
  const table = parentElement.querySelector("table");
  parentElement.querySelector("p").textContent = data.title;
  for (const element of [table, table.parentElement]) element.setAttribute("aria-label", data.title);
  if (table.drawn !== data.content) table.innerHTML = table.drawn = data.content;
  table.classList.toggle("picks", data.picks);
  table.onclick = (event) => {
    const cell = data.picks && event.target.closest("tbody td");
    if (cell) setTriggerValue("picked", [cell.parentElement.sectionRowIndex, cell.cellIndex - 1]);
  };

  // Phones hide their scroll bars, and a table cut off at a cell's edge would look complete.
  const frame = table.parentElement;
  frame.sizes ??= new ResizeObserver(() => {
    const cut = frame.scrollWidth > frame.clientWidth + 4 || frame.scrollHeight > frame.clientHeight + 4;
    parentElement.querySelector("p").classList.toggle("cut", cut);
  });
  for (const element of [table, frame]) frame.sizes.observe(element);
  return () => frame.sizes.disconnect();
}
