// The text as passages, and the server's answer for each as sentences.
// A passage is a line, or the lines of a wrapped sentence. The export cuts there too, so this changes no translation.

import { tabStore } from "./dom.js";
import { parseWarnings } from "./warnings.js";

const PASSAGE = /(?:[^\n]{30,}[^\p{STerm}:\s] ?\n(?=[ \t]*[\p{Ll}\p{Lo}]))*[^\n]+/gu;
const picks = tabStore("wording");
const numbers = (text, separator) => (text ?? "").split(separator).filter(Boolean).map(Number);

/** Each passage has its `text`, the gap `before` it, and its `parts` once `answers` holds them. */
export function passagesOf(whole, answers, model) {
  const uses = new Map();
  let end = 0;
  return split(whole).map(({ text, start }) => {
    const before = whole.slice(end, start);
    end = start + text.length;
    const parts = answers.get(text)?.map((part) => {
      const placed = { ...part, start, end: (start += part.source.length) };
      if (!part.wordings) return placed;
      // A sentence that comes twice has a pick for each place.
      uses.set(part.source, (uses.get(part.source) ?? 0) + 1);
      placed.id = [model.id, part.source, uses.get(part.source)].join("\n");
      return { ...placed, wording: part.wordings.find(({ text }) => text === picks.get(placed.id)) ?? part.wordings[0] };
    });
    return { text, before, parts };
  });
}

export const sentencesIn = (passages) => passages.flatMap(({ parts = [] }) => parts.filter((part) => part.wordings));

export function pick(sentence, wording) {
  sentence.wording = wording;
  picks.set(wording.text, sentence.id);
}

function split(whole) {
  const found = [...whole.matchAll(PASSAGE)].map((match) => ({ text: match[0], start: match.index }));
  const cutsMessage = found.some(({ text }) => text.split("{").length !== text.split("}").length);
  return cutsMessage ? [{ text: whole, start: 0 }] : found.filter(({ text }) => text.trim());
}

/** Parses what the server says of a sentence. A gap between sentences stays as it is. */
export function readPart(part) {
  if (!part.wordings) return part;
  const words = (part.words ?? "").split(" ").filter(Boolean);
  return {
    ...part,
    words: words.map((word) => word.replaceAll("␣", " ")),
    spans: findWords(part.source, words),
    order: numbers(part.order, " "),
    wordings: part.wordings.map((wording) => readWording(wording, words)),
  };
}

/** `doubted` and `guessed` are sets of source words, by their numbers. `added` are words of the translation. */
function readWording({ text, links, warnings: listed, confidence }, words) {
  const warnings = parseWarnings(listed ?? "");
  const isAddition = ({ kind }) => kind === "added word";
  const named = (some) => new Set([...words.keys()].filter((n) => some.some((each) => each.words.includes(words[n]))));
  return {
    text,
    confidence,
    warnings,
    links: (links ?? "").split(" ").filter(Boolean).map((link) => numbers(link, "-")),
    added: warnings.filter(isAddition).flatMap((warning) => warning.words),
    doubted: named(warnings.filter((warning) => !isAddition(warning))),
    guessed: named(warnings.filter((warning) => !isAddition(warning) && !warning.isOmission)),
  };
}

/** Where each word stands in the text, or null if cleaning has changed its spelling. */
function findWords(text, words) {
  const folded = (some) => some.replace(/[\s␣\u200c]/g, " ");
  const plain = folded(text);
  let end = 0;
  let slack = 0;
  return words.map((word) => {
    const start = plain.indexOf(folded(word), end);
    if (start < 0 || plain.slice(end, start).trim().length > slack) {
      slack += word.length + 4;
      return null;
    }
    [end, slack] = [start + word.length, 0];
    return [start, end];
  });
}
