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

const plotConfig = {
  displaylogo: false,
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
  toImageButtonOptions: { scale: 2 },
};
