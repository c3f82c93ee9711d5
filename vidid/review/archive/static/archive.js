// The page. Its address holds the view and that view's fields, as in #search?text=bridge.
import { html, render, useEffect, useRef, useState } from "../../static/vendor/preact.js";
import { Bin, useBin } from "./bin.js";
import { Search } from "./hits.js";
import { Items } from "./items.js";
import { ask } from "./parts.js";
import { People } from "./people.js";
import { Player, usePlayer } from "./player.js";

const VIEWS = {
  items: { title: "Items", View: Items },
  search: { title: "Search", View: Search },
  people: { title: "People who recur", View: People },
};

function placeInAddress() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view: Object.hasOwn(VIEWS, view) ? view : "items", fields: Object.fromEntries(new URLSearchParams(query)), hash: location.hash };
}

function Archive() {
  const [place, setPlace] = useState(placeInAddress);
  const [folder, setFolder] = useState("");
  const [message, say] = useState("");
  const lastOf = useRef({});
  const heading = useRef();
  const player = usePlayer();
  const bin = useBin(say);
  const { title, View } = VIEWS[place.view];
  lastOf.current[place.view] = place.hash;

  useEffect(() => {
    addEventListener("popstate", () => setPlace(placeInAddress()));
    ask("look", {}).then((answer) => setFolder(answer.title), say);
  }, []);
  useEffect(() => {
    document.title = [title, folder, "vidid"].filter(Boolean).join(" · ");
  }, [title, folder]);

  function go(view, fields, fromTheTop) {
    const hash = `#${view}?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value))}`;
    if (hash !== location.hash) history.pushState(null, "", hash);
    setPlace(placeInAddress());
    if (fromTheTop) heading.current.focus();
  }
  const toBin = () => document.getElementById("bin").focus();
  const isTrouble = message instanceof Error;

  return html`
    <header>
      <h1>${folder || "vidid"}</h1>
      <nav aria-label="Views">
        ${Object.entries(VIEWS).map(([view, own]) => html`<a href=${lastOf.current[view] || `#${view}`} aria-current=${view === place.view ? "page" : null}>${own.title}</a>`)}
      </nav>
      <button type="button" class="link" accesskey="b" onClick=${toBin}>Go to the bin (${bin.picks.length})</button>
    </header>
    <main>
      <h2 ref=${heading} tabindex="-1" class="unseen">${title}</h2>
      <${View} folder=${folder} place=${place} go=${go} player=${player} bin=${bin} say=${say} />
    </main>
    <aside aria-label="Player and bin">
      <${Player} player=${player} say=${say} />
      <${Bin} bin=${bin} player=${player} say=${say} />
    </aside>
    <footer class=${isTrouble ? "trouble" : ""}><p id="message" role="status">${isTrouble ? message.message : message}</p></footer>`;
}

render(html`<${Archive} />`, document.body);
