// A Plotly figure as an SVG file, in which everything is a vector. Plotly itself makes a heatmap a bitmap.
async function chartSvg({ data, layout }) {
  const plot = document.createElement("div");
  plot.style = "position: fixed; left: -9999px";
  document.body.append(plot);
  try {
    await Plotly.newPlot(plot, data, layout, { staticPlot: true });
    const { width, height } = plot._fullLayout;
    const text = await Plotly.toImage(plot, { format: "svg", imageDataOnly: true, width, height });
    const svg = new DOMParser().parseFromString(text.replace(/[\0-\x1f]/g, " "), "image/svg+xml").documentElement;
    const heatmaps = plot.calcdata.map(([first]) => first).filter(({ trace }) => trace.type === "heatmap");
    svg.querySelectorAll(".hm > image").forEach((image, at) => image.replaceWith(...cellsOf(heatmaps[at], plot._fullLayout)));
    for (const [side, pixels] of Object.entries({ width, height })) svg.setAttribute(side, `${((pixels * 25.4) / 96).toFixed(2)}mm`);
    return new XMLSerializer().serializeToString(svg);
  } finally {
    Plotly.purge(plot);
    plot.remove();
  }
}

// `x` and `y` are the edges of the cells.
function cellsOf({ x, y, z, trace }, { xaxis, yaxis }) {
  const colourAt = colourScale(trace);
  return z.flatMap((values, row) =>
    Array.from(values).flatMap((value, column) => {
      if (!Number.isFinite(value)) return [];
      const [left, right] = [x[column], x[column + 1]].map((edge) => xaxis.c2p(edge));
      const [top, bottom] = [y[row], y[row + 1]].map((edge) => yaxis.c2p(edge));
      const [red, green, blue, alpha] = colourAt(value).map(Math.round);
      const cell = document.createElementNS("http://www.w3.org/2000/svg", "path");
      cell.setAttribute("d", `M${left} ${top}H${right}V${bottom}H${left}Z`);
      cell.setAttribute("fill", `rgb(${red},${green},${blue})`);
      cell.setAttribute("fill-opacity", (alpha / 255).toFixed(3));
      return [cell];
    }),
  );
}

// From a heatmap's value to its red, green, blue and alpha, each from 0 to 255.
function colourScale({ colorscale, zmin, zmax }) {
  const stops = colorscale.map(([at, colour]) => [at, channels(colour)]);
  return (value) => {
    const share = (value - zmin) / (zmax - zmin);
    const upper = Math.max(1, stops.findIndex(([at]) => at >= share));
    const [[from, low], [to, high]] = [stops[upper - 1], stops[upper]];
    return low.map((channel, at) => channel + ((high[at] - channel) * (share - from)) / (to - from));
  };
}

function channels(colour) {
  if (colour[0] === "#") return [...colour.match(/\w\w/g).map((pair) => parseInt(pair, 16)), 255];
  const [red, green, blue, opacity = 1] = colour.match(/[\d.]+/g).map(Number);
  return [red, green, blue, 255 * opacity];
}
