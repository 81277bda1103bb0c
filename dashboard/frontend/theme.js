// The page's text colour and font as a Plotly template. The dashboard and the reports share it.
function plotTemplate(ink, paper, family) {
  return {
    layout: {
      font: { color: ink, family },
      hoverlabel: { bgcolor: paper, font: { color: ink, family } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8a929e", activecolor: ink },
    },
    data: { heatmap: [{ textfont: { color: ink } }] },
  };
}

// Black on white, whatever the page's theme.
async function saveChart(plot) {
  const [data, layout] = structuredClone([plot.data, plot.layout]);
  const { width, height } = plot._fullLayout;
  const template = plotTemplate("#000", "#fff", "Helvetica, Arial, sans-serif");
  const svg = await chartSvg({ data, layout: { ...layout, template, width, height, paper_bgcolor: "#fff" } });
  saveFile(`${plot.wanted?.key ?? "chart"}.svg`, svg, "image/svg+xml");
}

const svgButton = {
  name: "SVG",
  icon: { width: 24, height: 24, path: "M10 1h4v9h5l-7 8-7-8h5zM2 20h20v3H2z" },
  click: saveChart,
};

const plotConfig = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage", svgButton]],
  toImageButtonOptions: { scale: 2 },
};
