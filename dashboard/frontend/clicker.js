// A clicker's keys change the lesson, whatever has the focus, and a new lesson starts at its top.
const BUTTONS = { PageUp: "chevron_left", PageDown: "chevron_right" };

function turn(event) {
  const button = BUTTONS[event.key] && document.querySelector(`.st-key-${BUTTONS[event.key]} button`);
  if (!button || new URLSearchParams(location.search).get("present") !== "1") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  button.click();
}

export default ({ data }) => {
  if (!window.boxscoreChapter) addEventListener("keydown", turn, true);
  else if (window.boxscoreChapter !== data) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  window.boxscoreChapter = data;
};
