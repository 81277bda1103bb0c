// The keyboard's way into a clickable chart: one stop for Tab, which the arrows move and Enter clicks.
// To a screen reader the chart is a grid, of which only the cursor's cell exists.

// Each kind of chart has a size. A cell has its name, its edges in the axes' units, the point whose tooltip
// it shows, and what a click reports.
const GRIDS = {
  heatmap: ([trace], { xaxis, yaxis }) => ({
    size: [yaxis.ticktext.length, xaxis.ticktext.length],
    cell(row, column) {
      const value = trace.customdata[row][column];
      const style = trace.hovertemplate.includes("%}") ? { style: "percent", maximumFractionDigits: 1 } : {};
      const names = [[yaxis, row], [xaxis, column]].map(([axis, at]) => `${axis.title.text}: ${axis.ticktext[at]}`);
      return {
        words: Number.isFinite(value) ? [...names, value.toLocaleString("en", style)] : names,
        x: [column - 0.5, column + 0.5],
        y: [row - 0.5, row + 0.5],
        point: { xval: column, yval: row },
        click: { trace: 0, index: [row, column] },
      };
    },
  }),
  // A row has a bar for each trace.
  bar: (traces, { xaxis, yaxis, bargap }) => ({
    size: [yaxis.ticktext.length, traces.length],
    cell: (row, column) => ({
      words: [yaxis.ticktext[row], traces[column].name, traces[column].text[row]],
      x: xaxis.range,
      y: [column, column + 1].map((edge) => row + (1 - bargap) * (edge / traces.length - 0.5)),
      point: { pointNumber: row },
      click: { trace: column, index: row },
    }),
  }),
};

function showCursor(plot) {
  const old = plot.querySelector(":scope > [role=grid]");
  const hasFocus = old?.contains(document.activeElement);
  const grid = plot.wanted.clickable && GRIDS[plot._fullData[0]?.type]?.(plot._fullData, plot._fullLayout);
  if (!grid || grid.size.includes(0)) return old?.remove();
  const [row, column] = (plot.cursor = (plot.cursor ?? [0, 0]).map((at, axis) => Math.min(at, grid.size[axis] - 1)));
  const { words, x, y, point, click } = grid.cell(row, column);
  const { xaxis, yaxis } = plot._fullLayout;
  const [[left, right], [top, bottom]] = [[xaxis, x], [yaxis, y]].map(([axis, edges]) => edges.map((edge) => axis._offset + axis.l2p(edge)));

  const part = (role, properties) => Object.assign(document.createElement("div"), { role, ...properties });
  const whole = old ?? plot.appendChild(part("grid"));
  Object.assign(whole, { ariaLabel: plot.wanted.label, ariaRowCount: grid.size[0], ariaColCount: grid.size[1] });
  const cell = part("gridcell", { className: "chart-cursor", tabIndex: 0, ariaColIndex: column + 1, ariaLabel: plain(words.join(", ")) });
  cell.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
  cell.onfocus = () => Plotly.Fx.hover(plot, [{ curveNumber: click.trace, ...point }]);
  cell.onblur = () => plot._fullLayout && Plotly.Fx.unhover(plot);
  cell.onkeydown = (event) => {
    const place = placeAfter(event, plot.cursor, grid.size);
    if (!place && event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!place) return plot.report("click", click);
    plot.cursor = place;
    showCursor(plot);
    document.activeElement.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  // A screen reader names an element when it gets the focus, so each place has a new one.
  const [before, line] = [whole.firstChild, part("row", { ariaRowIndex: row + 1 })];
  whole.appendChild(line).append(cell);
  if (hasFocus) cell.focus({ preventScroll: true });
  before?.remove();
}
