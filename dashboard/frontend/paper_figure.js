// A figure at its size in print, with its caption and the buttons that save it.
async function paperFigure({ name, caption, chart, svg, hint }) {
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
  svg ||= await chartSvg(JSON.parse(chart));
  const buttons = made("div", { className: "paper-buttons" });
  buttons.append(
    made("button", { textContent: `${name}.svg`, onclick: () => saveFile(`${name}.svg`, svg, "image/svg+xml") }),
    made("button", { textContent: `${name}.pdf`, title: hint, onclick: () => printPage(pageOf(name, svg)) }),
  );
  const figure = made("figure", { svg });
  const src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  figure.append(made("img", { src, alt: name }), made("figcaption", { textContent: caption }), buttons);
  return figure;
}

// A page that is exactly as large as the figure.
function pageOf(name, svg) {
  const root = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const style = `@page { size: ${root.getAttribute("width")} ${root.getAttribute("height")}; margin: 0; }
    html, body { height: 100%; margin: 0; overflow: hidden; } body > svg { display: block; }`;
  return `<!doctype html><meta charset="utf-8"><title>${name}</title><style>${style}</style><body>${svg}`;
}
