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

// anywidget gives a widget's script two seconds to load, and a busy laptop can take longer. Drawing
// has no such limit, so the modules are loaded only then.
function lazyWidget(sources, entry) {
  let loading, connecting;
  return {
    initialize: ({ model }) => {
      connecting = reconnectIfLate(model); // not returned, since it waits for this call to end
    },
    render: async (view) => {
      const [module] = await Promise.all([(loading ??= load(sources, entry)), connecting]);
      return module.default.render(view);
    },
  };
}

// After those two seconds, anywidget 0.11 fails on every message from Python, for good. If so, this
// gives the messages straight to ipywidgets, and waits until Python has sent its whole state again.
// Neither library has a public way to do that, so with another version of them it may do nothing.
async function reconnectIfLate(proxy) {
  const model = proxy.set({}); // sets nothing, and returns ipywidgets' own model
  const emptyMessage = { content: { data: {} } };
  const isLate = await model?._handle_comm_msg?.(emptyMessage)?.then(() => false, () => true);
  if (!isLate || !model.comm) return;
  const receive = Object.getPrototypeOf(model.constructor.prototype)._handle_comm_msg.bind(model);
  await new Promise((resolve) => {
    model.comm.on_msg(async (message) => {
      await receive(message);
      if (message.content.data.state?._esm) resolve(); // Only the whole state has the script.
    });
    model.comm.send({ method: "request_state" });
  });
}
