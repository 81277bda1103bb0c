// Sends dropped files to the server, in turn. The queue belongs to the window, so it outlasts any widget and page.
// A job stays until a run has read its files, and is sent again if the server has restarted meanwhile.
const uploads = (window.boxscoreUploads ??= { jobs: [], faults: [], update() {} });
const RETRY_MS = 2000;
// No connection, an inbox that ended with a restart, or a proxy whose server is down.
const WORTH_RETRYING = [0, 404, 502, 503, 504];

function send(job) {
  const { token } = uploads.data;
  const request = new XMLHttpRequest();
  const files = job.files.map(([name, file]) => [name, file.size]);
  const header = JSON.stringify({ id: job.id, target: job.target, files });
  Object.assign(job, { isSending: true, share: 0 });
  request.upload.onprogress = ({ loaded, total }) => show(Object.assign(job, { share: loaded / total, isStuck: false }));
  request.onloadend = async () => {
    if (request.status === 200) Object.assign(job, { token, serial: Number(request.responseText) });
    else if (!WORTH_RETRYING.includes(request.status)) fail(job, uploads.data.words.refused);
    else if (!(await areReadable(job))) fail(job, uploads.data.words.unreadable);
    else await new Promise((done) => show((job.isStuck = true), setTimeout(done, RETRY_MS)));
    job.isSending = false;
    update();
  };
  request.open("POST", `uploads/${token}`);
  request.send(new Blob([`${header}\n`, ...job.files.map(([, file]) => file)]));
}

// A file that was moved or changed after it was chosen can no longer be read.
const areReadable = (job) =>
  Promise.all(job.files.map(([, file]) => file.slice(0, 1).arrayBuffer())).then(() => true, () => false);
const titleOf = ({ files }) => files[0][0] + (files.length > 1 ? ` (+${files.length - 1})` : "");

function fail(job, words) {
  uploads.jobs = uploads.jobs.filter((each) => each !== job);
  uploads.faults.push(`${titleOf(job)}: ${words}`);
}

function update() {
  const { token, done, words, limits } = uploads.data;
  uploads.jobs = uploads.jobs.filter((job) => !(job.token === token && job.serial <= done));
  for (const job of uploads.jobs) {
    const sizes = job.files.map(([, file]) => file.size);
    if (sizes.some((size) => size > limits.file) || sizes.reduce((a, b) => a + b) > limits.all) fail(job, words.tooLarge);
  }
  const next = uploads.jobs.find((job) => job.token !== token);
  if (next && !uploads.jobs.some((job) => job.isSending)) send(next);
  const isIdle = document.querySelector('[data-test-script-state="notRunning"]');
  if (isIdle && uploads.jobs.some((job) => job.token === token) && performance.now() > (uploads.quietUntil ?? 0)) {
    uploads.quietUntil = performance.now() + 1000;
    uploads.askForRun();
  }
  clearTimeout(uploads.timer);
  if (uploads.jobs.length) uploads.timer = setTimeout(update, 200);
  show();
}

function show() {
  const { token, words } = uploads.data;
  const stateOf = (job) =>
    job.token === token ? words.reading : job.isStuck ? words.stuck : `${words.sending} ${Math.floor(100 * (job.share ?? 0))}%`;
  const lines = [...uploads.faults, ...uploads.jobs.map((job) => `${titleOf(job)}: ${stateOf(job)}`)];
  const root = uploads.root;
  if (root.dataset.shown === JSON.stringify(lines)) return;
  root.dataset.shown = JSON.stringify(lines);
  root.replaceChildren(...lines.map((line) => Object.assign(document.createElement("p"), { textContent: line })));
  if (!(uploads.faults.length || uploads.jobs.some((job) => job.isStuck))) return;
  const left = () => (uploads.faults.length ? { faults: [] } : { jobs: uploads.jobs.filter((job) => !job.isStuck) });
  const close = () => show(Object.assign(uploads, left()));
  root.append(Object.assign(document.createElement("button"), { textContent: uploads.faults.length ? words.close : words.cancel, onclick: close }));
}

export default ({ data, parentElement, setTriggerValue }) => {
  if (!uploads.data) {
    addEventListener("beforeunload", (event) => (uploads.jobs.length || uploads.data.hasUnsaved) && event.preventDefault());
    // A server that has restarted knows neither this tab's inbox nor its buttons until the page has run again.
    const app = document.querySelector("[data-test-connection-state]");
    new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && uploads.askForRun()).observe(app, {
      attributeFilter: ["data-test-connection-state"],
    });
    // A file that misses its place would replace the page.
    for (const type of ["dragover", "drop"]) {
      addEventListener(type, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
    }
  }
  const askForRun = () => setTriggerValue("arrived", Date.now());
  Object.assign(uploads, { data, update, askForRun, root: parentElement.querySelector(".uploads") });
  update();
};
