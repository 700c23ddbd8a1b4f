// Making the page's elements. Text from Python only ever reaches them through textContent.

export function make(tag, className, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.className = className;
  element.append(...children);
  return element;
}

export function button(name, text, tip, onclick) {
  return setWords(make("button", `bx-${name}`, { onclick }), text, tip);
}

export function setWords(button, text, tip) {
  return Object.assign(button, { textContent: text, title: tip, ariaLabel: tip });
}

export function menu(className, entries, value, onchange) {
  const options = entries.map(([value, text]) => new Option(text, value));
  return Object.assign(make("select", className, { onchange }, ...options), { value });
}

// A box that covers the side of the picture until it is closed.
export function sidebar(className, title, closeTip, close, ...children) {
  const header = make("div", "bx-sidebar-header", {}, title, button("close", "×", closeTip, close));
  return make("div", `bx-sidebar ${className}`, { hidden: true }, header, ...children);
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  make("a", "", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // The browser may first ask where to save.
}

// A label from Python such as "Steps {first} to {last}", as its text and the values in its holes.
export function labelParts(label, values) {
  return label.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? values[part] : part));
}

// Full-width punctuation, as in Chinese, has its own room and takes no space after it.
export function spaceAfter(text) {
  return /[\u3001-\u303f\uff01-\uff5e]$/.test(text) ? "" : " ";
}

export function labelText(label, values) {
  return labelParts(label, values).join("");
}
