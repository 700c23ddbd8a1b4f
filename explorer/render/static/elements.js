// Making the page's elements. Text from Python only ever reaches them through textContent.

function make(tag, className, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.className = className;
  element.append(...children);
  return element;
}

// The first word of its name is also its class.
function button(text, name, onclick) {
  const className = `bx-${name.split(/\W/)[0].toLowerCase()}`;
  return make("button", className, { textContent: text, title: name, ariaLabel: name, onclick });
}

function menu(className, entries, value, onchange) {
  const options = entries.map(([value, text]) => new Option(text, value));
  return Object.assign(make("select", className, { onchange }, ...options), { value });
}

// A box that covers the side of the picture until it is closed.
function sheet(className, title, close, ...children) {
  const header = make("div", "bx-sheet-header", {}, title, button("×", "Close (Escape)", close));
  return make("div", `bx-sheet ${className}`, { hidden: true }, header, ...children);
}
