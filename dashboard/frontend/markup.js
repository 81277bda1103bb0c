// Markup that follows a drag. Where only its words differ, its elements stay.
function rewrite(root, html) {
  if (root.html === html) return;
  const fresh = Object.assign(document.createElement("template"), { innerHTML: (root.html = html) }).content;
  const [shown, wanted] = [root, fresh].map((tree) => [...tree.querySelectorAll("*")]);
  if (shown.length !== wanted.length) return root.replaceChildren(fresh);
  wanted.forEach((element, at) => {
    for (const { name, value } of element.attributes) {
      if (shown[at].getAttribute(name) !== value) shown[at].setAttribute(name, value);
    }
    if (!element.children.length) setText(shown[at], element.textContent);
  });
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".markup");
  return follow(data.key, (pieces) => rewrite(root, (pieces ?? data).html));
}
