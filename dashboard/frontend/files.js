// Ways for a file that the browser holds to reach its user.
function saveFile(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The print dialog saves a PDF with its text and lines as vectors, in whatever fonts they need.
function printPage(html) {
  document.querySelector("iframe.printed")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { className: "printed", srcdoc: html, tabIndex: -1 });
  frame.ariaHidden = true;
  frame.style = "position: fixed; left: -9999px; width: 800px; height: 600px";
  frame.onload = () => frame.contentWindow.print();
  document.body.append(frame);
}
