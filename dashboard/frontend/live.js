// The one loop behind every slider and dragged box. A move shows the frame that Python made for it, and
// the server's page takes over when the drag ends. Without frames, each move asks for the page.
const RESEND_MS = 3000;
const KEY_PAUSE_MS = 300;
const FRAME_BYTES = 16 << 20;
const FRAMES_ASKED = 48;

const waiting = new Map();
let [source, frames, sent, dragged, isFetching, isPainting] = [null, new Map(), null, null, false, false];
let resendTimer, keyPause;

const setting = () => Object.fromEntries(Object.entries(source.setting).map(([key, value]) => [key, live.pending[key] ?? value]));
const nameOf = (setting) => Object.values(setting).join();
const hasPending = () => Object.keys(live.pending).length > 0;

function show(frame) {
  if (frame === live.frame) return;
  live.frame = frame;
  document.body.toggleAttribute("data-pending", Boolean(frame) && hasPending());
  if (isPainting) return;
  isPainting = true;
  requestAnimationFrame(() => {
    isPainting = false;
    for (const [key, paint] of live.parts) paint(live.frame?.[key]);
  });
}

// The missing settings along one control: the one in use, or else the one with the nearest gap.
function missing() {
  const here = setting();
  const gaps = Object.keys(here).flatMap((key) => {
    if (dragged && key !== dragged) return [];
    const along = (live.controls.get(key)?.nearby() ?? []).map((value) => ({ ...here, [key]: value }));
    const first = along.findIndex((each) => !frames.has(nameOf(each)));
    if (first < 0) return [];
    return [{ distance: key === live.focused ? -1 : first, along }];
  });
  const [nearest] = gaps.sort((a, b) => a.distance - b.distance);
  return nearest?.along.filter((each) => !frames.has(nameOf(each))).slice(0, FRAMES_ASKED) ?? [];
}

// Over the budget, only frames that one control can reach are kept, and only the current one is fetched.
function hasRoom() {
  const bytes = () => [...frames.values()].reduce((sum, each) => sum + each.bytes, 0);
  if (bytes() < FRAME_BYTES) return true;
  const here = setting();
  for (const [name, each] of frames) {
    if (Object.keys(here).filter((key) => each.setting[key] !== here[key]).length > 1) frames.delete(name);
  }
  while (bytes() > 1.25 * FRAME_BYTES && frames.size > 1) frames.delete(frames.keys().next().value);
  return bytes() < FRAME_BYTES;
}

async function fetchFrames() {
  if (isFetching || !source || document.hidden) return;
  const [{ name }, urgent] = [source, hasPending() && !frames.has(nameOf(setting()))];
  const ahead = hasRoom() ? missing() : [];
  const settings = urgent ? [setting(), ...ahead] : ahead;
  live.hasAllFrames = !settings.length;
  if (live.hasAllFrames) return;
  isFetching = true;
  const query = new URLSearchParams([...settings.map((each) => ["at", nameOf(each)]), ...(urgent ? [["urgent", "1"]] : [])]);
  const text = await fetch(`frames/${name}?${query}`).then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
  isFetching = false;
  if (source?.name === name && text?.startsWith("[")) keep(JSON.parse(text), settings, text.length, urgent);
  else if (source?.name === name) {
    source = null;
    show(null);
    if (dragged) ask(dragged, false);
  }
  fetchFrames();
}

function keep(arrived, settings, bytes, urgent) {
  arrived.forEach((frame, at) => {
    for (const [key, pieces] of Object.entries(frame)) {
      for (const piece in pieces) pieces[piece] ??= arrived[at - 1][key][piece];
    }
    frames.set(nameOf(settings[at]), { frame, setting: settings[at], bytes: bytes / arrived.length });
  });
  // A drag that has outrun the frames shows the latest one that has arrived.
  if (hasPending()) show(frames.get(nameOf(setting()))?.frame ?? (urgent ? arrived[0] : live.frame));
}

// One move is on its way at a time, and each control's newest waits behind it.
function send() {
  if (sent || !waiting.size) return;
  const [[key, move]] = waiting;
  waiting.delete(key);
  const control = live.controls.get(key);
  if (!control) return send();
  sent = { ...move, serial: `${Date.now()}.${Math.random()}` };
  resendTimer = setTimeout(sendAgain, RESEND_MS);
  control.send(sent);
}

// A move can be lost during a page change or a reconnection. A slow page is left to finish.
function sendAgain() {
  if (document.querySelector('[data-test-script-state="running"]')) return (resendTimer = setTimeout(sendAgain, RESEND_MS));
  if (!waiting.has(sent.key)) waiting.set(sent.key, sent);
  sent = null;
  send();
}

function ask(key, settled) {
  waiting.set(key, { key, value: live.pending[key], settled });
  send();
}

// Whether the page is about to change, which a handle that is merely held does not mean.
live.isBusy = () => Boolean(keyPause || sent || waiting.size);

live.move = (key, value, { byKey = false } = {}) => {
  const isSameControl = dragged === key && live.hasAllFrames;
  if (dragged !== key) live.release();
  clearTimeout(keyPause);
  keyPause = byKey && setTimeout(live.release, KEY_PAUSE_MS);
  [live.pending[key], dragged, live.movedAt] = [value, key, performance.now()];
  if (!source) return ask(key, false);
  const found = frames.get(nameOf(setting()))?.frame;
  show(found ?? live.frame);
  if (!(found && isSameControl)) fetchFrames();
};

live.release = () => {
  clearTimeout(keyPause);
  const key = dragged;
  dragged = keyPause = null;
  if (key) ask(key, true);
};

live.focus = (key) => {
  live.focused = key;
  fetchFrames();
};

function showServerPage(frame) {
  live.pending = {};
  live.released = frame ? source.setting : {};
  show(frame ?? null);
  document.body.removeAttribute("data-pending");
  for (const control of live.controls.values()) control.show();
}

// Frames wait for the first paint.
function fetchWhenDrawn() {
  live.hasAllFrames = !source;
  const lacksControl = source && Object.keys(source.setting).some((key) => !live.controls.has(key));
  if (lacksControl || live.undrawn?.size) requestAnimationFrame(fetchWhenDrawn);
  else fetchFrames();
}

function pageFinished() {
  const detail = window.boxscoreFinished;
  if (detail.source?.name !== source?.name) frames = new Map();
  source = detail.source;
  if (sent && detail.serials.includes(sent.serial)) {
    clearTimeout(resendTimer);
    sent = null;
    send();
  }
  // Where only the part after a drag has run, the page's other parts go on showing a frame.
  if (detail.frame) frames.set(nameOf(source.setting), { frame: JSON.parse(detail.frame), setting: source.setting, bytes: detail.frame.length });
  if (!dragged && !live.isBusy()) showServerPage(detail.frame && frames.get(nameOf(source.setting)).frame);
  fetchWhenDrawn();
}

// A short page may have ended before this module loaded.
if (window.boxscoreFinished) pageFinished();
addEventListener("boxscore:finished", pageFinished);
addEventListener("popstate", () => {
  [resendTimer, keyPause].forEach(clearTimeout);
  waiting.clear();
  sent = dragged = keyPause = null;
});
document.addEventListener("visibilitychange", fetchFrames);

export default ({ data }) => void loadPlotly(data.library);
