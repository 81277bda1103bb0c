// Streamlit makes a history entry for every parameter that a run writes, and for the page that it is
// about to leave. Back would step through them, or be undone by the next run. So each action gets one.
export default () => {
  if (window.boxscoreHistory) return;
  const state = (window.boxscoreHistory = { acted: false });
  for (const event of ["pointerdown", "keydown"]) {
    window.addEventListener(event, () => (state.acted = true), true);
  }
  window.addEventListener("popstate", () => (state.acted = false), true);
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    (state.acted ? push : history.replaceState.bind(history))(...entry);
    state.acted = false;
  };
};
