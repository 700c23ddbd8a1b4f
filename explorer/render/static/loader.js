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

