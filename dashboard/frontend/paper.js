// The export's previews: figures, a table to copy, or the summary.
async function preview({ figures, table, summary, library, label }) {
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
  if (figures) {
    await loadPlotly(library);
    const list = made("div", { className: "paper-figures" });
    for (const each of figures) list.append(await paperFigure(each));
    return [list];
  }
  if (table) {
    const sheet = made("div", { className: "paper-table", innerHTML: table, tabIndex: 0 });
    const buttons = made("div", { className: "paper-buttons" });
    buttons.append(made("button", { textContent: label, onclick: () => copy(sheet) }));
    return [sheet, buttons];
  }
  // The browser has Plotly already, so the server leaves it out of each preview.
  const script = summary.includes('data-figure="') ? await (await fetch(library)).text() : "";
  const srcdoc = summary.replace("<script></script>", () => `<script>${script}</script>`);
  return [made("iframe", { className: "paper-summary", title: label, sandbox: "allow-scripts", srcdoc })];
}

// By a selection, since the clipboard's own API is closed to a page that is served over plain HTTP.
function copy(element) {
  getSelection().selectAllChildren(element);
  document.execCommand("copy");
}

export default function ({ data, parentElement }) {
  const place = parentElement.querySelector(".paper-preview");
  const wanted = JSON.stringify(data);
  if (place.wanted === wanted) return;
  place.wanted = wanted;
  place.ariaBusy = true;
  preview(data).then((parts) => {
    if (place.wanted !== wanted) return;
    place.replaceChildren(...parts);
    place.ariaBusy = false;
  }, reportError);
}
