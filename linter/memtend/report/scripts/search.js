"use strict";
// The page is whole without its scripts, which add views, search, filters and the controls.
// This one finds words in a row, and marks them.

// Labels are left out, or every row would match a word such as "origin".
const SEARCHED = ".lead, .prose, .lines, .dates .id";
const EXCERPT_MARGIN = 60;

// Drops accents and keeps the length, so that a place in the folded text is that place in the page.
const fold = (text) =>
  text.replace(/[^\0-\x7f]/gu, (letter) => {
    const bare = letter.normalize("NFKD").replace(/\p{M}/gu, "");
    return bare.length === letter.length ? bare : letter;
  });

// A pattern for each word, and for each phrase in quotes. A phrase matches across line breaks.
function termsOf(query) {
  const literal = (letter) => `${letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")}\\p{M}*`;
  const pattern = (word) => [...word].map(literal).join("");
  return [...fold(query.normalize("NFC").replaceAll("`", "")).matchAll(/["“”„]([^"“”„]*)["“”]?|[^\s"“”„]+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .map((term) => new RegExp(term.split(/\s+/).map(pattern).join("\\s+"), "giu"));
}

const foldedTexts = new Map();

function hasTerms(row, terms) {
  if (terms.length && !foldedTexts.has(row)) {
    foldedTexts.set(row, fold([...row.querySelectorAll(SEARCHED)].map((part) => part.textContent).join("\0")));
  }
  return terms.every((term) => foldedTexts.get(row).search(term) >= 0);
}

// Sorted and disjoint [start, end] pairs.
function spansOf(text, terms) {
  const folded = fold(text);
  const found = terms.flatMap((term) => [...folded.matchAll(term)].map((hit) => [hit.index, hit.index + hit[0].length]));
  const spans = [];
  for (const span of found.sort((a, b) => a[0] - b[0])) {
    const last = spans.at(-1);
    if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
    else spans.push(span);
  }
  return spans;
}

// A match may run through several text nodes, as when one of its words is bold.
function mark(part, terms) {
  const spans = spansOf(part.textContent, terms);
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  let nodeEnd = part.textContent.length;
  // Backwards, so that wrapping one match moves none that is still to come.
  for (const node of nodes.reverse()) {
    const nodeStart = nodeEnd - node.length;
    while (spans.length && spans.at(-1)[1] > nodeStart) {
      const [start, end] = spans.at(-1);
      const range = new Range();
      range.setStart(node, Math.max(start - nodeStart, 0));
      range.setEnd(node, Math.min(end, nodeEnd) - nodeStart);
      if (range.toString().trim()) range.surroundContents(document.createElement("mark"));
      if (start < nodeStart) break;
      spans.pop();
    }
    nodeEnd = nodeStart;
  }
}

// For a row that is closed: the words around a match that its heading does not show.
function excerpt(row, terms) {
  const unseen = terms.filter((term) => !spansOf(row.querySelector(".lead").textContent, [term]).length);
  for (const { textContent: text } of unseen.length ? row.querySelectorAll(SEARCHED) : []) {
    const [span] = spansOf(text, unseen);
    if (!span) continue;
    const before = text.slice(Math.max(0, span[0] - EXCERPT_MARGIN), span[0]);
    const after = text.slice(span[1], span[1] + EXCERPT_MARGIN);
    const opening = before.length < span[0] ? `… ${before.replace(/^\S{0,20}\s/, "")}` : before;
    const ending = span[1] + after.length < text.length ? `${after.replace(/\s\S{0,20}$/, "")} …` : after;
    return opening + text.slice(...span) + ending;
  }
  return "";
}

const markedFor = new Map();

// A body is marked only while it is open, since a page of logs is long.
function showMatches(row, terms) {
  const wanted = terms.length ? `${row.open} ${terms.join(" ")}` : undefined;
  if (markedFor.get(row) === wanted) return;
  markedFor.set(row, wanted);
  row.querySelector(".excerpt")?.remove();
  for (const old of row.querySelectorAll("mark")) old.replaceWith(...old.childNodes);
  row.normalize();
  if (!terms.length) return;
  const textContent = row.open ? "" : excerpt(row, terms);
  const line = Object.assign(document.createElement("small"), { className: "excerpt", textContent });
  if (textContent) row.querySelector(".lead").append(line);
  for (const part of row.querySelectorAll(row.open ? SEARCHED : ".lead")) mark(part, terms);
}
