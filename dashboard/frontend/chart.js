// Updates a Plotly chart in place. Streamlit's own chart is torn down and rebuilt whenever its figure changes.
function loadPlotly(url) {
  window.boxscorePlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url, onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return window.boxscorePlotly;
}

async function draw(plot) {
  const Plotly = await loadPlotly(plot.wanted.library);
  plot.scheduled = false;
  if (!plot.isConnected || !plot.clientWidth) return;
  const page = getComputedStyle(plot);
  const theme = ["--st-text-color", "--st-background-color", "--st-font"].map((name) =>
    page.getPropertyValue(name).trim(),
  );
  const signature = [theme, plot.clientWidth, plot.clientHeight, plot.wanted.figure].join();
  if (signature === plot.signature) return;
  const first = plot.signature === undefined;
  plot.signature = signature;

  const { data, layout } = JSON.parse(plot.wanted.figure);
  layout.uirevision ??= "keep the zoom";
  Object.assign(layout, { template: plotTemplate(...theme), width: plot.clientWidth, height: plot.clientHeight });
  Plotly.react(plot, data, layout, plotConfig);
  if (first) {
    plot.on("plotly_click", ({ points: [point] }) => {
      if (plot.wanted.clickable) plot.report("click", { trace: point.curveNumber, index: point.pointIndex });
    });
  }
}

// During a drag the charts wait for the page's end. The slider then sends its next value first, so the
// server works on that while they are drawn, all in one frame.
function pageFinished() {
  return new Promise((resolve) => {
    addEventListener("boxscore:finished", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 500);
  });
}

// Only the newest figure is drawn.
async function schedule(plot) {
  if (plot.scheduled) return;
  plot.scheduled = true;
  if (window.boxscoreDragging) await pageFinished();
  requestAnimationFrame(() => draw(plot));
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".boxscore-chart");
  plot.wanted = data;
  plot.report = setTriggerValue;
  plot.style.height = data.height;
  plot.toggleAttribute("data-clickable", data.clickable);
  plot.setAttribute("aria-label", data.label);
  if (!plot.observer) {
    plot.observer = new ResizeObserver(() => schedule(plot));
    plot.observer.observe(plot);
  }
  schedule(plot);
  return () => {
    plot.observer?.disconnect();
    window.Plotly?.purge(plot);
    plot.observer = plot.signature = undefined;
  };
}
