// Splits source lines into tokens to colour. The result is text, never markup.
import Prism from "prismjs/components/prism-core";
import "prismjs/components/prism-clike";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-fortran";
import "prismjs/components/prism-python";

// Beyond this, colour is not worth the wait.
const CHARACTER_LIMIT = 40_000;

export type Tokens = [kind: string, text: string][];

function grammarFor(path: string): Prism.Grammar | null {
  if (/\.(f\d\d|f|for|ftn|fpp)$/i.test(path)) return Prism.languages.fortran;
  if (/\.pyx?$/.test(path)) return Prism.languages.python;
  const isCLike = /\.(c|cc|cpp|cxx|cu|h|hh|hpp|hxx|tcc|inl)$|\/c\+\+\//i.test(path);
  return isCLike ? Prism.languages.cpp : null;
}

export function highlight(path: string, lines: string[]): Tokens[] {
  const [grammar, text] = [grammarFor(path), lines.join("\n")];
  if (!grammar || text.length > CHARACTER_LIMIT) return lines.map((line) => [["", line]]);
  const result: Tokens[] = [[]];
  function add(stream: Prism.TokenStream, kind: string): void {
    if (Array.isArray(stream)) stream.forEach((part) => add(part, kind));
    else if (typeof stream !== "string") add(stream.content, kind || stream.type);
    else
      stream.split("\n").forEach((piece, index) => {
        if (index > 0) result.push([]);
        result[result.length - 1].push([kind, piece]);
      });
  }
  add(Prism.tokenize(text, grammar), "");
  if (!/\.(f|for|ftn)$/i.test(path)) return result;
  // In fixed-form Fortran, the first column marks a comment.
  return lines.map((line, index) => (/^[c*]/i.test(line) ? [["comment", line]] : result[index]));
}
