// Downloads or prints the files that a run has made, each once.
export default ({ data }) => {
  const saved = (window.boxscoreSaved ??= new Set());
  for (const { serial, name, text, base64, prints } of data) {
    if (saved.has(serial)) continue;
    saved.add(serial);
    if (prints) printPage(text);
    else saveFile(name, Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)), "application/octet-stream");
  }
};
