// Paints a frame's traces on a canvas, on the axes that Plotly drew, and rewrites the chart's words.
// That takes a small share of Plotly's own time. It knows pixels and colours, and no metric.
const DASHES = { dot: [1, 1], dash: [3, 3], longdash: [5, 5], dashdot: [3, 1, 1, 1] };
const FINEST = 2; // pixels, about the width of a line
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#36;": "$", "&#37;": "%" };
const [unpacked, spelled] = [new WeakMap(), new WeakMap()];

function numbers(values) {
  if (!values?.bdata) return values ?? [];
  if (!unpacked.has(values)) {
    const text = atob(values.bdata);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    unpacked.set(values, new Float32Array(bytes.buffer));
  }
  return unpacked.get(values);
}

function plain(markup) {
  if (!/[<&]/.test(markup)) return markup;
  return markup.replace(/<[^>]*>/g, "").replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity);
}

// Gives a function that writes in one style, which is costly to set.
function writer({ pen, font }, { size = font.size, color = font.color } = {}, align = "center") {
  const face = `${size}px ${font.family}`;
  if (pen.face !== face) pen.font = pen.face = face;
  [pen.fillStyle, pen.textAlign, pen.textBaseline] = [color, align, "middle"];
  return (markup, x, y) => {
    const lines = markup ? markup.split("<br>") : [];
    lines.forEach((line, at) => pen.fillText(plain(line), x, y + 1.3 * size * (at - (lines.length - 1) / 2)));
  };
}

function stroke(pen, path, { color, width = 2, dash }) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, lineJoin: "bevel" });
  pen.setLineDash((DASHES[dash] ?? []).map((length) => length * Math.max(width, 3)));
  pen.stroke(path);
}

function scatter(sheet, trace, drawn) {
  const { pen, x, y } = sheet;
  const [xs, ys] = [numbers(trace.x), numbers(trace.y)];
  const points = [];
  for (let at = 0, last = null; at < xs.length; at++) {
    const point = Number.isFinite(xs[at]) && Number.isFinite(ys[at]) ? [x(xs[at]), y(ys[at])] : null;
    const isOnLast = point && last && Math.abs(point[0] - last[0]) < FINEST && Math.abs(point[1] - last[1]) < FINEST;
    if (trace.mode === "lines" && isOnLast && at < xs.length - 1) continue;
    // A level stretch needs only its ends.
    if (trace.mode === "lines" && point && point[1] === last?.[1] && point[1] === points.at(-2)?.[1]) points.pop();
    points.push((last = point));
  }
  if (trace.mode.includes("lines")) {
    const path = new Path2D();
    points.forEach((point, at) => {
      const last = points[at - 1];
      if (!point || !last) return point && path.moveTo(...point);
      if (trace.line.shape === "vh") path.lineTo(last[0], point[1]);
      if (trace.line.shape === "hv") path.lineTo(point[0], last[1]);
      path.lineTo(point[0], point[1]);
    });
    if (trace.fill && points[0] && points.at(-1)) {
      const area = new Path2D(path);
      for (const end of [points.at(-1), points[0]]) area.lineTo(end[0], y(0));
      pen.fillStyle = trace.fillcolor;
      pen.fill(area);
    }
    stroke(pen, path, trace.line);
  }
  if (trace.mode.includes("markers")) {
    const symbol = new Path2D(drawn?.querySelector(".point")?.getAttribute("d") ?? "M6,0A6,6 0 1,1 6,-0.01Z");
    for (const point of points.filter(Boolean)) {
      pen.translate(...point);
      pen.fillStyle = trace.marker?.color ?? trace.line.color;
      pen.fill(symbol);
      if (trace.marker?.line) stroke(pen, symbol, trace.marker.line);
      pen.translate(-point[0], -point[1]);
    }
  }
  if (!trace.text) return;
  const write = writer(sheet, trace.textfont, "left");
  const drop = { top: -8, bottom: 8 }[trace.textposition?.split(" ")[0]] ?? 0;
  trace.text.forEach((text, at) => points[at] && write(text, points[at][0], points[at][1] + drop));
}

function heatmap(sheet, trace) {
  const { pen, plot, x, y } = sheet;
  const [z, [rows, columns]] = [numbers(trace.z), trace.z.shape.split(",").map(Number)];
  const colourAt = colourScale(trace);
  const cells = new ImageData(columns, rows);
  z.forEach((value, cell) => Number.isNaN(value) || cells.data.set(colourAt(value), 4 * cell));
  const picture = Object.assign((plot.cells ??= new OffscreenCanvas(1, 1)), { width: columns, height: rows });
  picture.getContext("2d").putImageData(cells, 0, 0);
  const [first, step] = trace.x ? [trace.x[0], trace.x[1] - trace.x[0]] : [0, 1];
  const [left, top] = [x(first - step / 2), y(-0.5)];
  pen.imageSmoothingEnabled = false;
  pen.drawImage(picture, left, top, x(first + step * (columns - 0.5)) - left, y(rows - 0.5) - top);
  const write = writer(sheet, trace.textfont);
  trace.text?.forEach((texts, row) => texts.forEach((text, column) => write(text, x(column), y(row))));
}

// Bars a step apart, level or upright. Several series share each step.
function bar(sheet, trace) {
  const { pen, plot, x, y, figure } = sheet;
  const series = figure.data.filter((each) => each.type === "bar");
  const isLevel = trace.orientation === "h";
  const [places, values] = (isLevel ? [trace.y, trace.x] : [trace.x, trace.y]).map(numbers);
  const width = ((places[1] - places[0] || 1) * (1 - plot._fullLayout.bargap)) / series.length;
  const write = writer(sheet, trace.textfont, "left");
  const starts = [...places].map((place) => place + width * (series.indexOf(trace) - series.length / 2));
  if (isLevel) values.forEach((value, row) => write(trace.text[row], x(value) + 3, y(starts[row] + width / 2)));
  pen.fillStyle = trace.marker.color;
  values.forEach((value, row) => {
    const [[x1, x2], [y1, y2]] = isLevel ? [[0, value], [starts[row], starts[row] + width]] : [[starts[row], starts[row] + width], [0, value]];
    pen.fillRect(x(x1), y(y1), x(x2) - x(x1), y(y2) - y(y1));
  });
}

function retitle(element, markup) {
  const words = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (const line of markup.split("<br>").map(plain)) {
    let text = words.nextNode();
    // Plotly puts empty texts around its tags.
    while (text && !/[^\u200b]/.test(text.data)) text = words.nextNode();
    if (text && text.data !== line) text.data = line;
  }
}

function rewriteWords(plot, { layout, data }) {
  for (const title of plot.querySelectorAll(".gtitle")) retitle(title, layout.title.text);
  for (const entry of plot.querySelectorAll(".legendtext")) retitle(entry, data[entry.__data__[0].trace.index]?.name ?? "");
  for (const axis of "xy") {
    const names = layout[`${axis}axis`].ticktext;
    if (names) for (const tick of plot.querySelectorAll(`.${axis}tick text`)) retitle(tick, names[tick.__data__.x] ?? "");
  }
}

function spelling(trace) {
  if (!spelled.has(trace)) spelled.set(trace, JSON.stringify(trace));
  return spelled.get(trace);
}

// The canvas covers the axes' area: over the grid, and under the legend.
function startSketch(plot) {
  const { xaxis, yaxis } = plot._fullLayout;
  const [left, top, width, height] = [xaxis._offset, yaxis._offset, xaxis._length, yaxis._length].map(Math.round);
  const canvas = Object.assign(document.createElement("canvas"), { width: width * devicePixelRatio, height: height * devicePixelRatio });
  canvas.style.cssText = `position:absolute;pointer-events:none;left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
  plot.querySelector(".main-svg").after(canvas);
  plot.toggleAttribute("data-sketched", true);
  plot.pen = canvas.getContext("2d");
  plot.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, -left * devicePixelRatio, -top * devicePixelRatio);
}

function endSketch(plot) {
  plot.pen?.canvas.remove();
  plot.pen = null;
  plot.removeAttribute("data-sketched");
  for (const line of plot.querySelectorAll(".replaced")) line.classList.remove("replaced");
}

// A line that is still as Plotly drew it, such as a whole curve under its moving marker, is left there.
function sketch(plot, figure) {
  if (!plot.pen) startSketch(plot);
  const { xaxis, yaxis, font, width, height } = plot._fullLayout;
  const [x, y] = [xaxis, yaxis].map((axis) => (value) => axis._offset + axis._b + axis._m * value);
  const sheet = { pen: plot.pen, plot, font, x, y, figure };
  const lines = new Map([...plot.querySelectorAll(".scatterlayer .trace")].map((line) => [line.__data__[0].trace.index, line]));
  sheet.pen.clearRect(0, 0, width, height);
  figure.data.forEach((trace, index) => {
    const drawn = lines.get(index);
    const stays = drawn && spelling(trace) === plot.drawnTraces[index];
    drawn?.classList.toggle("replaced", !stays);
    if (!stays && plot._fullData[index]?.visible !== "legendonly") ({ scatter, heatmap, bar })[trace.type](sheet, trace, drawn);
  });
  for (const shape of figure.layout.shapes ?? []) stroke(sheet.pen, new Path2D(`M${x(shape.x0)} 0V${height}`), shape.line);
  // After every chart's canvas: writing on one makes the browser work out any styles that have changed.
  queueMicrotask(() => rewriteWords(plot, figure));
}
