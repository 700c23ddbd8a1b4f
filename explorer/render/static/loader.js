// A widget is given one script, and an exported page is one file, so neither can fetch modules.
// This gives each module an address in the browser's memory, and points its imports at the others.

const IMPORT = /^(import .* from )"\.\/([\w-]+\.js)";$/gm;

async function load(sources, entry) {
  const urls = new Map();
  const urlOf = (name) => {
    if (!urls.has(name)) {
      const code = sources[name].replace(IMPORT, (_, head, other) => `${head}"${urlOf(other)}";`);
      const named = `${code}\n//# sourceURL=${name}`; // for stack traces and the browser's debugger
      urls.set(name, URL.createObjectURL(new Blob([named], { type: "text/javascript" })));
    }
    return urls.get(name);
  };
  try {
    return await import(urlOf(entry));
  } finally {
    for (const url of urls.values()) URL.revokeObjectURL(url);
  }
}

// If a widget's script takes over two seconds to load, as on a busy laptop, anywidget drops all that
// Python sends it from then on. Drawing has no such limit, so the modules are loaded only then.
function lazyWidget(sources, entry) {
  let loading;
  return { render: async (view) => (await (loading ??= load(sources, entry))).default.render(view) };
}
