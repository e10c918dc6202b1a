// Finding blanks and values in a text. NAME must match BLANK_NAME in experiences/lesson.py.
const LETTER = String.raw`[\p{L}\p{N}_]`;
const NAME = String.raw`${LETTER}(?:[\p{L}\p{N}_ \-]{0,38}${LETTER})?`;
const IN_BRACES = new RegExp(String.raw`\{(${NAME})\}`, "gu");
// Chinese and Japanese have no spaces, so a value may begin or end at any of their characters.
const IN_WORD = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])${LETTER}`;
const JSON_STRING = /"((?:[^"\\]|\\.)*)"(\s*:)?/g;

export const isName = (text) => new RegExp(`^${NAME}$`, "u").test(text);

export const bracesIn = (text) =>
  [...text.matchAll(IN_BRACES)].map((found) => ({ name: found[1], start: found.index, end: found.index + found[0].length }));

export const blanksIn = (text, names) => bracesIn(text).filter(({ name }) => names.includes(name));

export const renamed = (text, names) => text.replace(IN_BRACES, (whole, name) => (names.has(name) ? `{${names.get(name)}}` : whole));

// The places of `value` as a whole word, outside blanks. The one that starts at `chosen` may be part of a word.
export function placesOf(value, text, { names, isJson, chosen }) {
  const sought = isJson ? JSON.stringify(value).slice(1, -1) : value;
  const blanks = blanksIn(text, names), places = [];
  for (const [from, to] of isJson ? jsonValues(text) : [[0, text.length]]) {
    let previous = "";
    for (let start = from; start + sought.length <= to;) {
      const end = start + sought.length;
      const fits = text.startsWith(sought, start)
        && !blanks.some((blank) => blank.start < end && start < blank.end)
        && (start === chosen || !(runTogether(previous, sought[0]) || runTogether(sought.at(-1), text[end] ?? "")));
      if (fits) places.push({ start, end });
      const isEscape = isJson && text[start] === "\\";
      previous = isEscape ? "" : text[start];
      start = fits ? end : start + (isEscape ? (text[start + 1] === "u" ? 6 : 2) : 1);
    }
  }
  return places;
}

export const replacedAt = (text, places, by) =>
  places.reduceRight((result, { start, end }) => result.slice(0, start) + by + result.slice(end), text);

const ONE_WORD = new RegExp(`^${IN_WORD}${IN_WORD}$`, "u");
const runTogether = (left, right) => ONE_WORD.test(left + right);

// Only strings can hold a blank, and not those that are keys.
const jsonValues = (text) =>
  [...text.matchAll(JSON_STRING)].filter((found) => !found[2]).map((found) => [found.index + 1, found.index + 1 + found[1].length]);
