// Building and updating elements. Clients' text only ever becomes text nodes and attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function update(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType === Node.TEXT_NODE) {
    old.replaceWith(fresh);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
  show(old, [...fresh.childNodes]);
}

/** Changes only what differs, so that focus, selections and half-made clicks survive a refresh. */
export function show(parent, nodes) {
  const old = [...parent.childNodes];
  for (const [index, fresh] of nodes.entries()) {
    if (index < old.length) update(old[index], fresh);
    else parent.append(fresh);
  }
  for (const extra of old.slice(nodes.length)) extra.remove();
}
