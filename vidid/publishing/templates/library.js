const MOMENTS_SHOWN = 3;
let loading;

function clock(seconds) {
  const time = new Date(Math.floor(seconds) * 1000).toISOString().slice(11, 19);
  return time.replace(/^(00:0?|0)/, "");
}

// The passage of a paragraph that has most of the words, as a link to its moment.
function moment(film, paragraph, words) {
  const score = ([, text]) => words.filter((word) => hasAll(text, [word])).length;
  const [start, text] = paragraph.reduce((best, passage) => (score(passage) > score(best) ? passage : best));
  const title = $("h2 a", film);
  const quotation = Object.assign(document.createElement("bdi"), { lang: title.lang });
  mark(quotation, text, words);
  const link = Object.assign(document.createElement("a"), { href: `${title.href}#t=${start}` });
  link.append(`${clock(start)} `, quotation);
  const item = document.createElement("li");
  item.append(link);
  return item;
}

onQuery(async (words) => {
  await (loading ??= loaded($("#films").dataset.transcripts));
  let matches = 0;
  for (const film of $$("#films > li")) {
    const title = $("h2 a", film);
    const paragraphs = words.length ? (window.transcripts?.get(film.dataset.folder) ?? []) : [];
    const found = paragraphs.filter((paragraph) => hasAll(paragraph.map(([, text]) => text).join(" "), words));
    film.hidden = !found.length && !hasAll(title.textContent, words);
    matches += !film.hidden;
    mark(title, title.textContent, words);
    const items = found.slice(0, MOMENTS_SHOWN).map((paragraph) => moment(film, paragraph, words));
    if (found.length > MOMENTS_SHOWN) {
      items.push(Object.assign(document.createElement("li"), { textContent: `and ${found.length - MOMENTS_SHOWN} more` }));
    }
    $(".moments", film).replaceChildren(...items);
  }
  $("#found").textContent = words.length ? `${counted(matches, "video")} found` : "";
});
