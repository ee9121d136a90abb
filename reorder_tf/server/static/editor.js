// The source text, with marks behind its words.

import { $, direction, element } from "./dom.js";

/** `touched` is a passage and the numbers of some of its words. */
export function markSource(passages, language, touched = {}) {
  const text = $("source").value;
  const parts = [];
  let end = 0;
  for (const passage of passages.filter((each) => each.answer)) {
    passage.answer.spans.forEach((span, word) => {
      const isDoubted = passage.answer.doubted.has(word);
      const isTouched = touched.passage === passage && touched.words.includes(word);
      if (!span || !(isDoubted || isTouched)) return;
      const [from, to] = span.map((offset) => passage.start + offset);
      const className = isTouched ? "touched" : "";
      parts.push(text.slice(end, from), element(isDoubted ? "mark" : "span", { className }, text.slice(from, to)));
      end = to;
    });
  }
  $("mirror").replaceChildren(...parts, `${text.slice(end)}\n`);
  $("mirror").dir = $("source").dir = direction(/\p{L}/u.test(text) ? text : language.letters);
  $("mirror").lang = $("source").lang = language.code;
}
