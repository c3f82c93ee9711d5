// The Search pane.
import { List } from "./parts.js";
import { seek } from "./player.js";
import { json } from "./server.js";
import { derived, set, state, tell, warn } from "./store.js";
import { html } from "./vendor/preact.js";

const keyed = (items, kind) => items.map((item, k) => ({ ...item, key: `${kind}${k}` }));
const chapters = derived(() => [state.film.chapters], (all) => keyed(all, "chapter"));

async function find(event) {
  event.preventDefault();
  tell("Searching");
  try {
    const hits = await json(`search?${new URLSearchParams({ q: state.query })}`);
    set({ hits: keyed(hits, "hit"), found: null });
    tell(`${hits.length} found`);
  } catch (error) {
    warn(error.message);
  }
}

function choose(item) {
  set({ found: item.key });
  seek(item.start);
}

const Hit = ({ item }) => html`${item.thumbnail && html`<img src=${item.thumbnail} alt="" loading="lazy" />`}
  <span>${item.why.map(({ source, text }) => `${source}: ${text}`).join("; ")}</span>`;
const Chapter = ({ item }) => html`<span>${item.title}</span>`;

export const Search = () => html`
  <form class="tools" role="search" onSubmit=${find}>
    <label>Find in this film <input id="query" type="search" value=${state.query} onInput=${({ target }) => set({ query: target.value })} /></label>
    <button>Find</button>
  </form>
  <${List} id="hits" label="Hits" items=${state.hits} View=${Hit} chosen=${state.found} choose=${choose} />
  <h2 hidden=${!chapters().length}>Chapters</h2>
  <${List} id="chapters" label="Chapters" items=${chapters()} View=${Chapter} chosen=${state.found} choose=${choose} />`;
