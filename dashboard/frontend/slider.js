// A slider with a box for an exact value. `live.js` decides what its moves show and when they are sent.
function fill(range) {
  range.style.setProperty("--filled", `${(100 * (range.value - range.min)) / (range.max - range.min)}%`);
}

function wire(slider) {
  const { range, exact } = slider;
  const move = (value, how) => live.move?.(slider.data.key, String(value), how);
  slider.show = () => {
    if (slider.by === "pointer" || slider.data.key in live.pending) return;
    const released = live.released?.[slider.data.key];
    const { value, text, decimals } = slider.data;
    range.value = released ?? value;
    const padded = Number(released).toFixed(decimals);
    if (!slider.typing) exact.value = released === undefined ? text : Number(padded) === Number(released) ? padded : released;
    fill(range);
  };
  slider.nearby = () => {
    const { low, high, step, decimals, disabled } = slider.data;
    const length = disabled ? 0 : Math.round((high - low) / step) + 1;
    const values = Array.from({ length }, (_, at) => Number((low + at * step).toFixed(decimals)));
    const here = range.valueAsNumber;
    return values.sort((a, b) => Math.abs(a - here) - Math.abs(b - here)).map(String);
  };
  range.onpointerenter = range.onfocus = () => live.focus?.(slider.data.key);
  range.onpointerdown = () => (slider.by = "pointer");
  range.onkeydown = () => (slider.by = "key");
  range.onkeyup = () => (slider.by = null);
  range.oninput = () => {
    exact.value = range.valueAsNumber.toFixed(slider.data.decimals);
    fill(range);
    move(range.valueAsNumber, { byKey: slider.by === "key" });
    if (!slider.by) live.release?.();
  };
  range.onpointerup = range.onpointercancel = range.onblur = () => {
    slider.by = null;
    live.release?.();
  };
  exact.oninput = () => (slider.typing = true);
  exact.onchange = () => {
    slider.typing = false;
    if (!Number.isFinite(exact.valueAsNumber)) return slider.show();
    range.value = exact.value;
    fill(range);
    move(exact.valueAsNumber);
    live.release?.();
  };
}

export default function ({ data, parentElement, setStateValue }) {
  const [range, exact] = parentElement.querySelectorAll("input");
  if (!range.slider) wire((range.slider = { range, exact }));
  const slider = Object.assign(range.slider, { data, send: (move) => setStateValue("move", move) });
  const label = parentElement.querySelector("label");
  label.textContent = data.label;
  label.title = data.help;
  range.setAttribute("aria-label", data.label);
  exact.setAttribute("aria-label", data.exactLabel);
  for (const input of [range, exact]) {
    Object.assign(input, { min: data.low, max: data.high, step: data.step, disabled: data.disabled });
  }
  slider.show();
  return addControl(data.key, slider);
}
