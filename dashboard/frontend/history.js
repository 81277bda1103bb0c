// Streamlit makes a history entry for every parameter that a run writes, and for the page that it is
// about to leave. Back would step through them, or be undone by the next run. So each action gets one.
function oneEntryPerAction(state) {
  for (const event of ["pointerdown", "keydown", "input"]) {
    addEventListener(event, () => Object.assign(state, { acted: true, returningTo: null }), true);
  }
  addEventListener("popstate", () => (state.acted = false), true);
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    (state.acted ? push : history.replaceState.bind(history))(...entry);
    state.acted = false;
  };
}

// The page and its tables scroll inside elements, whose positions the browser does not restore.
function restoreScrolling(state) {
  const scrollers = () => document.querySelectorAll('[data-testid="stMain"], [data-scroller]');
  const nameOf = (scroller) => scroller.dataset.scroller ?? "";
  const left = new Map();
  const note = () => left.set(location.href, new Map([...scrollers()].map((s) => [nameOf(s), s.scrollTop])));
  for (const event of ["pointerdown", "keydown"]) addEventListener(event, note, true);
  addEventListener("wheel", () => (state.returningTo = null), { capture: true, passive: true });
  addEventListener("popstate", () => (state.returningTo = left.get(location.href)));
  // Charts and tables take their height over the frames that follow a run.
  addEventListener("boxscore:finished", () => {
    const until = performance.now() + 1500;
    (function restore() {
      if (!state.returningTo || performance.now() > until) return;
      for (const scroller of scrollers()) scroller.scrollTop = state.returningTo.get(nameOf(scroller)) ?? 0;
      requestAnimationFrame(restore);
    })();
  });
}

// A link that is copied, or opened in a new tab, keeps the language and the project. One to another page of
// the task keeps its view too, but for what the link itself sets.
function completeLinks(state) {
  const complete = ({ target }) => {
    const link = target.closest?.("a[href]:not([download], [href^='#'])");
    if (link?.origin !== location.origin) return;
    if (link.href !== link.completed) link.own = link.getAttribute("href");
    // Streamlit gives the first page an empty address, which to a browser means the present page.
    const [address, here] = [new URL(link.own, new URL(".", location)), new URLSearchParams(location.search)];
    const { everywhere, lasting, pages } = state.data;
    const view = pages.includes(address.pathname.split("/").at(-1)) ? lasting : [];
    for (const key of [...everywhere, ...view.filter((key) => !address.searchParams.has(key))]) {
      address.searchParams.delete(key);
      for (const value of here.getAll(key)) address.searchParams.append(key, value);
    }
    link.href = link.completed = address.href;
  };
  for (const event of ["pointerover", "pointerdown", "focusin"]) addEventListener(event, complete, true);
}

export default ({ data }) => {
  if (window.boxscoreHistory) return void (window.boxscoreHistory.data = data);
  const state = (window.boxscoreHistory = { acted: false, returningTo: null, data });
  oneEntryPerAction(state);
  restoreScrolling(state);
  completeLinks(state);
  const address = new URL(location);
  if (!address.searchParams.has("lang")) address.searchParams.set("lang", data.language);
  history.replaceState(history.state, "", address);
};
