// From a step to its place in the source, and back. A row is an instruction, or a fault between
// two. Its location is a list of frames, innermost first: see views/source/index.py.

function isOnLine(frame, file, line) {
  return frame.file === file && frame.first <= line && line <= frame.last;
}

// The index of the last of some rising numbers that is at most `value`, or -1.
export function lastAtMost(numbers, value) {
  let [low, high] = [-1, numbers.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

export class SourceMap {
  constructor(locations, rows, firstStep) {
    const toFrame = ([file, first, last, name]) => ({ file, first, last, name });
    this.locations = locations.map((frames) => frames.map(toFrame));
    this.rows = rows;
    let next = firstStep;
    this.starts = rows.stepCounts.map((count) => (next += count) - count);
    this.cores = [...new Set(rows.cores)].sort((a, b) => a - b);
    this.knownRuns = new Map();
  }

  rowAt(step) {
    return lastAtMost(this.starts, step);
  }

  framesAt(location) {
    return this.locations[location] ?? [];
  }

  // Every frame that any row has, by file.
  framesIn(file) {
    const frames = [...new Set(this.rows.locations)].flatMap((location) => this.framesAt(location));
    return frames.filter((frame) => frame.file === file);
  }

  // The rows at which a core starts a line. A line that calls a function has many rows in one run,
  // which lasts until the core leaves the line or comes back to where the run began.
  runs(file, line, core) {
    const key = `${file} ${line} ${core}`;
    if (this.knownRuns.has(key)) return this.knownRuns.get(key);
    const isThrough = this.locations.map((frames) => frames.some((each) => isOnLine(each, file, line)));
    const runs = [];
    let began = null;
    this.rows.locations.forEach((location, row) => {
      if (this.rows.cores[row] !== core) return;
      if (!isThrough[location]) began = null;
      else if (began === null || began === location) {
        began = location;
        runs.push(row);
      }
    });
    this.knownRuns.set(key, runs);
    return runs;
  }

  // On the row's own core if the line runs there, and else on the first where it does.
  nextRun(file, line, row) {
    for (const core of [this.rows.cores[row], ...this.cores]) {
      const runs = this.runs(file, line, core);
      if (runs.length) return runs[lastAtMost(runs, row) + 1] ?? runs[0];
    }
    return undefined;
  }

  // The same run of the same line on another core, or that core's start if it never gets there.
  counterpart(row, core) {
    const [frame] = this.framesAt(this.rows.locations[row]);
    const theirs = frame ? this.runs(frame.file, frame.first, core) : [];
    if (!theirs.length) return this.rows.cores.indexOf(core);
    const ours = this.runs(frame.file, frame.first, this.rows.cores[row]);
    return theirs[lastAtMost(ours, row)] ?? theirs.at(-1);
  }

  // Which of a row's frames is on a line.
  depthOf(row, file, line) {
    return this.framesAt(this.rows.locations[row]).findIndex((frame) => isOnLine(frame, file, line));
  }
}
