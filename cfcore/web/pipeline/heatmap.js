export default function ({ data, parentElement, setTriggerValue }) {
  const table = parentElement.querySelector("table");
  parentElement.querySelector("p").textContent = data.title;
  for (const element of [table, table.parentElement]) element.setAttribute("aria-label", data.title);
  table.innerHTML = data.content;
  table.classList.toggle("picks", data.picks);
  table.onclick = (event) => {
    const cell = data.picks && event.target.closest("tbody td");
    if (cell) setTriggerValue("picked", [cell.parentElement.sectionRowIndex, cell.cellIndex - 1]);
  };
}
