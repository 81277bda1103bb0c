// Updates a Plotly chart in place. Streamlit's own chart is torn down and rebuilt whenever its figure changes.
// During a drag the chart is sketched on a canvas; Plotly draws it once the drag pauses.
const REST_MS = 350;
const undrawn = (live.undrawn ??= new Set());

function figureOf({ layout, ...traces }) {
  return { data: Object.values(traces), layout };
}

function draw(plot, Plotly) {
  if (!plot.isConnected || !plot.clientWidth) return;
  const page = getComputedStyle(plot);
  const theme = ["--st-text-color", "--st-background-color", "--st-font"].map((name) =>
    page.getPropertyValue(name).trim(),
  );
  const figure = JSON.stringify(plot.pieces ? figureOf(plot.pieces) : JSON.parse(plot.wanted.figure));
  const signature = [theme, plot.clientWidth, plot.clientHeight, figure].join();
  endSketch(plot);
  if (signature === plot.signature) return;
  const first = plot.signature === undefined;
  plot.signature = signature;

  const { data, layout } = JSON.parse(figure);
  plot.drawnTraces = data.map(spelling);
  layout.uirevision ??= "keep the zoom";
  Object.assign(layout, { template: plotTemplate(...theme), width: plot.clientWidth, height: plot.clientHeight });
  // Under a finger, a swipe scrolls the page.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  Plotly.react(plot, data, layout, plotConfig);
  showCursor(plot);
  if (first) {
    plot.on("plotly_click", ({ points: [point] }) => {
      if (plot.wanted.clickable && !plot.isSwiped) plot.report("click", { trace: point.curveNumber, index: point.pointIndex });
    });
  }
}

// One chart at a time, so that a drag that starts again waits for one at most.
async function schedule(plot) {
  const isUnderWay = undrawn.size > 0;
  undrawn.add(plot);
  if (isUnderWay) return;
  const Plotly = await loadPlotly(plot.wanted.library);
  while (undrawn.size) {
    await new Promise(requestAnimationFrame);
    if (live.frame && performance.now() - live.movedAt < REST_MS) continue;
    const [next] = undrawn;
    try {
      draw(next, Plotly);
    } catch (error) {
      reportError(error);
    }
    undrawn.delete(next);
  }
}

function paint(plot, pieces) {
  if (pieces && pieces !== plot.pieces && plot.isInView && plot._fullLayout?.xaxis?._m) {
    sketch(plot, figureOf(pieces));
    plot.signature = "sketched";
  }
  plot.pieces = pieces;
  schedule(plot);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".boxscore-chart");
  plot.wanted = data;
  plot.report = setTriggerValue;
  Object.assign(plot.style, { height: data.height, minWidth: `${data.leastWidth}px` });
  plot.toggleAttribute("data-clickable", data.clickable);
  plot.setAttribute("aria-label", data.label);
  // The browser cancels a pointer that starts to scroll, and Plotly would take its end for a click.
  plot.onpointerdown = plot.onpointercancel = ({ type }) => void (plot.isSwiped = type === "pointercancel");
  if (!plot.observer) {
    plot.observer = new ResizeObserver(() => schedule(plot));
    plot.observer.observe(plot);
    plot.watcher = new IntersectionObserver((entries) => (plot.isInView = entries.at(-1).isIntersecting));
    plot.watcher.observe(plot);
  }
  const leave = follow(data.key, (pieces) => paint(plot, pieces));
  return () => {
    leave();
    plot.observer?.disconnect();
    plot.watcher?.disconnect();
    endSketch(plot);
    window.Plotly?.purge(plot);
    plot.observer = plot.signature = undefined;
  };
}
