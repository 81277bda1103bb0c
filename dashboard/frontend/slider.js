// A slider that reports during a drag. One value is on its way at a time, and the newest waits behind it.
const PATIENCE_MS = 3000;

function send(slider) {
  if (slider.sent || !slider.waiting) return;
  slider.sent = { ...slider.waiting, serial: `${Date.now()}.${Math.random()}` };
  slider.waiting = null;
  window.boxscoreDragging = !slider.sent.settled;
  slider.timer = setTimeout(() => giveUp(slider), PATIENCE_MS);
  slider.report("move", slider.sent);
}

function release(slider) {
  clearTimeout(slider.timer);
  slider.sent = null;
  send(slider);
}

// The page is slow or has failed, or the value was lost, as it can be during a page change or a reconnection.
function giveUp(slider) {
  if (slider.data.serial !== slider.sent.serial) slider.waiting ??= slider.sent;
  release(slider);
}

function move(slider, value, settled) {
  slider.waiting = { value, settled };
  send(slider);
}

function show(slider) {
  const { range, exact, data } = slider;
  if (slider.sent || slider.waiting || slider.held) return;
  range.value = data.value;
  if (!slider.typing) exact.value = data.text;
  fill(range);
}

function fill(range) {
  range.style.setProperty("--filled", `${(100 * (range.value - range.min)) / (range.max - range.min)}%`);
}

function wire(slider) {
  const { range, exact } = slider;
  range.onpointerdown = () => (slider.held = true);
  range.addEventListener("keydown", (event) => (slider.held = event.repeat));
  range.oninput = () => {
    exact.value = range.valueAsNumber.toFixed(slider.data.decimals);
    fill(range);
    slider.unsettled = slider.held;
    move(slider, range.valueAsNumber, !slider.held);
  };
  range.onpointerup = range.onpointercancel = range.onkeyup = range.onblur = () => {
    slider.held = false;
    if (slider.unsettled) move(slider, range.valueAsNumber, true);
    slider.unsettled = false;
  };
  exact.oninput = () => (slider.typing = true);
  exact.onchange = () => {
    slider.typing = false;
    if (Number.isFinite(exact.valueAsNumber)) move(slider, exact.valueAsNumber, true);
    else show(slider);
  };
  slider.onfinished = ({ detail: serials }) => {
    if (slider.sent && serials.includes(slider.sent.serial)) release(slider);
    show(slider);
  };
}

export default function ({ data, parentElement, setStateValue }) {
  const [range, exact] = parentElement.querySelectorAll("input");
  if (!range.slider) wire((range.slider = { range, exact }));
  const slider = Object.assign(range.slider, { data, report: setStateValue });
  const label = parentElement.querySelector("label");
  label.textContent = data.label;
  label.title = data.help;
  range.setAttribute("aria-label", data.label);
  exact.setAttribute("aria-label", data.exactLabel);
  for (const input of [range, exact]) {
    Object.assign(input, { min: data.low, max: data.high, step: data.step, disabled: data.disabled });
  }
  show(slider);
  window.addEventListener("boxscore:finished", slider.onfinished);
  return () => {
    window.removeEventListener("boxscore:finished", slider.onfinished);
    clearTimeout(slider.timer);
    slider.sent = null;
  };
}
