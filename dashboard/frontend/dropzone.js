// A place to drop or choose files. `uploads.js` sends them.
const uploads = (window.boxscoreUploads ??= { jobs: [], faults: [], update() {} });

// Each file under a dropped file or folder, with its path.
async function filesOf(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]];
  const [reader, children] = [entry.createReader(), []];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) children.push(...some);
  return (await Promise.all(children.map(filesOf))).flat();
}

export default ({ data, parentElement }) => {
  const zone = parentElement.querySelector(".dropzone");
  const add = (files) => {
    if (files.length) uploads.jobs.push({ id: `${Date.now()}-${Math.random()}`, target: data.target, files });
    uploads.update();
  };
  if (!zone.firstChild) {
    for (const isFolder of data.words.folder ? [false, true] : [false]) {
      const settings = { type: "file", hidden: true, multiple: data.many, webkitdirectory: isFolder };
      zone.append(document.createElement("button"), Object.assign(document.createElement("input"), settings));
    }
    zone.append(document.createElement("span"));
  }
  zone.setAttribute("aria-label", data.label);
  zone.lastChild.textContent = data.words.drop;
  zone.querySelectorAll("input").forEach((input, at) => {
    Object.assign(input.previousSibling, { textContent: at ? data.words.folder : data.words.files, onclick: () => input.click() });
    input.onchange = () => {
      add([...input.files].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
  });
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = async ({ dataTransfer }) => {
    zone.classList.remove("over");
    const items = [...dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesOf(entry) : [[file.name, file]];
    });
    add((await Promise.all(found)).flat());
  };
};
