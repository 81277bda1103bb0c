// Downloads files that a run has made, each once.
export default ({ data }) => {
  const saved = (window.boxscoreSaved ??= new Set());
  for (const { serial, name, text } of data) {
    if (saved.has(serial)) continue;
    saved.add(serial);
    const href = URL.createObjectURL(new Blob([text], { type: "text/html" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
};
