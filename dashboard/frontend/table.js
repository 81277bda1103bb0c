// A sortable table that follows a drag. Python formats every cell; users' text goes in as text.
const PAUSE_MS = 150;
const ROW_HEIGHT = 28;
const ROWS_SPARE = 12;
const BLANK = "–";
const words = new Intl.Collator(undefined, { numeric: true }).compare;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Blanks come last in either direction, and so do classes without objects.
function sorted({ data: { columns }, cells, sort }) {
  const rows = cells[0]?.map((_, row) => row) ?? [];
  const by = columns.findIndex(({ key }) => key === sort.replace(/^-/, ""));
  const objects = cells[columns.findIndex(({ key }) => key === "objects")];
  const rank = (row) => 2 * (objects?.[row] === "0") + (cells[by]?.[row] === BLANK);
  const compare = columns[by]?.kind === "text" ? words : (a, b) => a - b || 0;
  const sign = sort.startsWith("-") ? -1 : 1;
  return rows.sort((a, b) => rank(a) - rank(b) || (by < 0 ? 0 : sign * compare(cells[by][a], cells[by][b])));
}

function drawHead(table) {
  const headings = table.data.columns.map(({ key, label, help, kind }) => {
    const button = element("button", { textContent: label, title: help });
    button.onclick = () => {
      table.sort = { [key]: `-${key}`, [`-${key}`]: "" }[table.sort] ?? key;
      table.report("sort", { by: table.sort });
      drawHead(table);
      table.root.querySelectorAll("th button")[table.data.columns.findIndex((each) => each.key === key)].focus();
      drawCells(table);
    };
    const ariaSort = { [key]: "ascending", [`-${key}`]: "descending" }[table.sort] ?? "none";
    return element("th", { scope: "col", className: kind, ariaSort }, button);
  });
  table.root.querySelector("thead tr").replaceChildren(...headings);
}

function drawCells(table) {
  table.order = sorted(table);
  drawRows(table);
}

// Only the rows around those in view exist, and during a drag only those in view.
function drawRows(table) {
  const { root, data, cells, order, top = 0, rowsInView } = table;
  const [margin, count] = live.frame ? [0, rowsInView] : [ROWS_SPARE, Math.max(rowsInView, 24) + 2 * ROWS_SPARE];
  const body = root.querySelector("tbody");
  const first = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT) - margin, order.length - count));
  const rows = order.slice(first, first + count);
  body.style.setProperty("--above", `${first * ROW_HEIGHT}px`);
  body.style.setProperty("--below", `${(order.length - first - rows.length) * ROW_HEIGHT}px`);
  const hasFocus = body.contains(document.activeElement);
  while (body.rows.length > rows.length) body.lastChild.remove();
  while (body.rows.length < rows.length) {
    body.append(element("tr", {}, ...data.columns.map(({ kind }) => element("td", { className: kind }))));
  }
  rows.forEach((row, at) => {
    const line = Object.assign(body.rows[at], { row, place: first + at });
    line.classList.toggle("chosen", row === data.chosen);
    data.columns.forEach(({ kind, better }, column) => {
      const [cell, text] = [line.cells[column], cells[column][row]];
      if (cell.textContent === text) return;
      setText(cell, text);
      if (kind === "bar") cell.style.backgroundSize = `${100 * (Number(text) || 0)}% 60%`;
      if (kind === "signed") cell.dataset.change = ["worse", "", "better"][1 + Math.sign(better * text)] ?? "";
    });
  });
  if (data.clickable) showCursor(table, body, first, hasFocus);
}

// A clickable table's body is one stop for Tab, and the arrows move that from cell to cell.
function showCursor(table, body, first, hasFocus) {
  const [place, column] = table.cursor;
  const cell = body.rows[Math.max(0, Math.min(place - first, body.rows.length - 1))]?.cells[column];
  const old = body.querySelector("[tabindex]");
  if (cell === old) return;
  cell?.setAttribute("tabindex", 0);
  if (hasFocus) cell?.focus({ preventScroll: true });
  old?.removeAttribute("tabindex");
}

function moveCursor(table, event) {
  const { root, order, data } = table;
  const cell = event.target.closest("td");
  const place = cell && placeAfter(event, [cell.parentElement.place, cell.cellIndex], [order.length, data.columns.length]);
  if (!place) return;
  event.preventDefault();
  // The row must be drawn, and must not lie under the headings.
  root.scrollTop = Math.min(Math.max(root.scrollTop, (place[0] + 2) * ROW_HEIGHT - root.clientHeight), place[0] * ROW_HEIGHT);
  drawRows(Object.assign(table, { cursor: place, top: root.scrollTop }));
  document.activeElement.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function wire(table) {
  const { root } = table;
  root.onscroll = () => drawRows(Object.assign(table, { top: root.scrollTop }));
  new ResizeObserver(() => (table.rowsInView = Math.ceil(root.clientHeight / ROW_HEIGHT) + 1)).observe(root);
  new IntersectionObserver((entries) => (table.isInView = entries.at(-1).isIntersecting)).observe(root);
  const choose = ({ target }) => {
    const line = target.closest("tbody tr");
    if (!line || !table.data.clickable) return;
    table.report("click", { row: line.row, column: table.data.columns[target.cellIndex]?.key ?? "" });
  };
  root.onclick = (event) => getSelection().isCollapsed && choose(event);
  root.addEventListener("keydown", (event) => (event.key === "Enter" ? choose(event) : moveCursor(table, event)));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".boxscore-table");
  if (!root.table) wire((root.table = { root, rowsInView: 24 }));
  const table = root.table;
  const shape = ({ columns, clickable, sort } = {}) => JSON.stringify([columns, clickable, sort]);
  const isNew = shape(data) !== shape(table.data);
  Object.assign(table, { data, report: setTriggerValue });
  if (isNew) {
    Object.assign(table, { sort: data.sort, cursor: [0, 0] });
    drawHead(table);
    root.querySelector("tbody").replaceChildren();
  }
  root.style.maxHeight = data.height;
  root.dataset.scroller = data.key;
  root.toggleAttribute("data-clickable", data.clickable);
  root.querySelector("table").role = data.clickable ? "grid" : null;
  return follow(data.key, (pieces) => {
    table.cells = pieces ? data.columns.map((_, at) => pieces[at]) : JSON.parse(data.cells);
    // Out of sight, a drag's step can wait for a pause.
    clearTimeout(table.timer);
    if (pieces && table.order && table.isInView === false) table.timer = setTimeout(drawCells, PAUSE_MS, table);
    else drawCells(table);
  });
}
