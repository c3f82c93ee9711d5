const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

// Without case or accents, and of the same length, so that a place in one is a place in the other.
function folded(text) {
  return text.replace(/[^ -@a-z]/g, (letter) => {
    const plain = letter.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace("’", "'").replace("ς", "σ");
    return plain.length === 1 ? plain : letter;
  });
}

const wordsOf = (query) => folded(query).split(/\s+/).filter(Boolean);

function hasAll(text, words) {
  const plain = folded(text);
  return words.every((word) => plain.includes(word));
}

// Show the text in the element, with the words marked.
function mark(element, text, words) {
  const plain = folded(text);
  element.replaceChildren();
  for (let done = 0; done < text.length; ) {
    const places = words.map((word) => [plain.indexOf(word, done), word.length]).filter(([start]) => start >= 0);
    const [start, length] = places.sort((a, b) => a[0] - b[0] || b[1] - a[1])[0] ?? [text.length, 0];
    element.append(text.slice(done, start));
    done = start + length;
    if (length) element.append(Object.assign(document.createElement("mark"), { textContent: text.slice(start, done) }));
  }
}

// Once the typing has stopped, so that a screen reader is not told of every letter's results.
function onQuery(search) {
  const TYPING_MILLISECONDS = 250;
  let timer;
  $("#query").addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => search(wordsOf($("#query").value)), TYPING_MILLISECONDS);
  });
}

// A page on disk may load a script, though it may fetch nothing. It settles whether or not the script is there.
function loaded(address) {
  return new Promise((settle) => {
    document.head.append(Object.assign(document.createElement("script"), { src: address, onload: settle, onerror: settle }));
  });
}

for (const element of $$(".scripted")) element.hidden = false;
