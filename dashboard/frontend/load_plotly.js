// The installed Plotly's own script, loaded once for all components.
function loadPlotly(url) {
  window.boxscorePlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url, onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return window.boxscorePlotly;
}
