// Requests to Python, which confirms each one once it has dealt with it. A message can be lost
// while the network is down, and after a restart of the kernel nothing answers at all.

const CHECK_INTERVAL_MS = 1000;
const PATIENCE_MS = 3000;

export class Connection {
  // `onCheck` is called now and then while a request is open, and after each confirmation.
  constructor(model, onCheck) {
    Object.assign(this, { model, onCheck });
    this.prefix = String(Math.random()); // a widget may be on show twice
    this.count = 0;
    this.open = new Map(); // by topic, in the order of sending
    model.on("msg:custom", ({ confirmed }) => this.receive(confirmed));
  }

  // A request replaces an open one on the same topic. Resolves once Python has confirmed it, to
  // whether it was lost on the way at first.
  request(topic, message = {}, buffers = []) {
    if (!this.open.size) this.heardAt = performance.now();
    this.timer ??= setInterval(() => this.check(), CHECK_INTERVAL_MS);
    return new Promise((resolve) => this.send(topic, { message, buffers, resolve }));
  }

  isWaitingFor(topic) {
    return this.open.has(topic);
  }

  get isSilent() {
    return this.open.size > 0 && performance.now() - this.heardAt > PATIENCE_MS;
  }

  send(topic, request) {
    const number = ++this.count;
    this.open.delete(topic);
    this.open.set(topic, { ...request, number });
    try {
      this.model.send({ ...request.message, confirm: [this.prefix, number] }, undefined, request.buffers);
    } catch {
      // The kernel is gone. The request stays open, and so the silence is reported.
    }
  }

  receive([prefix, number] = []) {
    this.heardAt = performance.now();
    if (prefix !== this.prefix) return;
    // Python answers in order, so an earlier request that is still open was lost.
    for (const [topic, request] of [...this.open]) {
      if (request.number < number) this.send(topic, { ...request, wasLost: true });
      if (request.number !== number) continue;
      this.open.delete(topic);
      request.resolve(request.wasLost);
    }
    if (!this.open.size) this.close();
    this.onCheck();
  }

  // An empty request does no harm if Python is only busy, and its answer shows what was lost.
  check() {
    if (this.isSilent) this.request("ping");
    this.onCheck();
  }

  close() {
    clearInterval(this.timer);
    this.timer = null;
  }
}
