// Colours for text that is being typed, which cannot wait for Python's highlighter.

const NUMBER = String.raw`(?<number>\b\d[\w.']*)`;
const QUOTED = String.raw`(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)`;
const CPP_TYPE = String.raw`(?<type>\b(?:auto|bool|char|double|float|half|int|long|short|unsigned|void|\w+_t)\b)`;
const CALLED = String.raw`(?<call>\b[A-Za-z_]\w*(?=\())`;
const CPP_KEYWORDS = `break case class const constexpr continue default do else enum extern false for if
  inline namespace nullptr private protected public reinterpret_cast return sizeof static static_cast
  struct switch template this true typedef typename using while __\\w+__`;
const PYTHON_KEYWORDS = "False None True and as def else for from if import in lambda not or return";

function grammar(comment, keywords, ...others) {
  const keyword = String.raw`(?<keyword>\b(?:${keywords.split(/\s+/).join("|")})\b)`;
  return new RegExp([`(?<comment>${comment})`, QUOTED, ...others, keyword, NUMBER, CALLED].join("|"), "g");
}

const GRAMMARS = {
  cpp: grammar(String.raw`//.*|/\*[^]*?(?:\*/|$)`, CPP_KEYWORDS, CPP_TYPE, String.raw`(?<directive>#\w+)`),
  python: grammar("#.*", PYTHON_KEYWORDS),
};

// For each line, its pieces as [kind, text]. Plain text has the kind "".
export function highlightedLines(text, language) {
  const lines = [[]];
  const add = (kind, piece) =>
    piece.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1).push([kind, part]);
    });
  let end = 0;
  for (const { 0: piece, index, groups } of text.matchAll(GRAMMARS[language])) {
    add("", text.slice(end, index));
    add(Object.keys(groups).find((kind) => groups[kind]), piece);
    end = index + piece.length;
  }
  add("", text.slice(end));
  return lines;
}
