// The bin of picked hits, and its exports.
import { html, useEffect, useRef, useState } from "../../static/vendor/preact.js";
import { ask, Button, clock, counted, fetched, fieldsOf, fileName, moment, Unseen } from "./parts.js";

const FORMATS = {
  edl: "EDL, for an editing program",
  otio: "OpenTimelineIO timeline",
  csv: "CSV table",
  m3u: "M3U playlist",
  html: "HTML contact sheet",
  zip: "Clips with a page, as a ZIP",
};

export function useBin(say) {
  const [state, setState] = useState({ picks: [], can_undo: false });
  const queue = useRef(Promise.resolve());
  // Changes are sent one after another, so the bin keeps the order in which they were made.
  const send = (path, body, done) =>
    (queue.current = queue.current.then(() => ask(path, body)).then((bin) => {
      setState(bin);
      if (done) say(`${done} The bin has ${counted(bin.picks.length, "hit")}.`);
    }, say));
  useEffect(() => {
    const read = () => send("bin");
    read();
    addEventListener("focus", read); // another page may have changed it
    return () => removeEventListener("focus", read);
  }, []);
  return {
    ...state,
    settled: () => queue.current,
    add: (hit) => send("bin/add", hit, `Added ${moment(hit)}.`),
    remove: (hits) => send("bin/remove", hits.map((hit) => hit.id), `Removed ${hits.length > 1 ? "all" : moment(hits[0])}.`),
    move: (hit, place) => send("bin/move", { id: hit.id, place }, `Moved ${moment(hit)} to place ${place + 1}.`),
    undo: () => send("bin/undo", {}, "Put back."),
  };
}

export function Bin({ bin, player, say }) {
  const { picks } = bin;
  const heading = useRef();
  const [isExporting, setExporting] = useState(false);

  async function download(event) {
    event.preventDefault();
    if (isExporting) return;
    const name = `bin.${fieldsOf(event.currentTarget).format}`;
    setExporting(true);
    await bin.settled();
    say(name === "bin.zip" ? "Cutting the clips…" : "Exporting…");
    try {
      const href = URL.createObjectURL(await (await fetched(name)).blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      const offline = name === "bin.zip" ? picks.filter((pick) => !pick.online).length : 0;
      say(`Downloaded ${name}.${offline ? ` No clip was cut for ${counted(offline, "offline hit")}.` : ""}`);
    } catch (error) {
      say(error);
    }
    setExporting(false);
  }
  function remove(hits) {
    heading.current.focus();
    bin.remove(hits);
  }
  async function move(button, hit, place) {
    await bin.move(hit, place);
    requestAnimationFrame(() => document.activeElement === document.body && button.focus()); // a moved element loses the focus
  }

  const seconds = picks.reduce((sum, pick) => sum + pick.end - pick.start, 0);
  return html`
    <h2 id="bin" ref=${heading} tabindex="-1">Bin <span class="faint">${picks.length ? `${counted(picks.length, "hit")}, ${clock(seconds)}` : "is empty"}</span></h2>
    ${picks.length > 0 && html`<form class="row" onSubmit=${download}>
      <label class="wide">Export as <select name="format">${Object.entries(FORMATS).map(([name, text]) => html`<option value=${name}>${text}</option>`)}</select></label>
      <button class="main" aria-disabled=${isExporting ? "true" : null}>Export</button>
    </form>`}
    <ol id="picks" aria-labelledby="bin">
      ${picks.map((pick, place) => html`<li key=${pick.id}>
        <p><b>${fileName(pick.name)}</b> ${clock(pick.start)} to ${clock(pick.end)} ${!pick.online && html`<span class="tag warning">Offline</span>`}</p>
        <p class="faint brief" dir="auto">${pick.why[0]?.text}</p>
        <div class="row">
          <${Button} isOff=${!pick.online || !pick.key} onClick=${() => player.toggle(pick)}>${player.verb(pick)}<${Unseen}>${moment(pick)}<//><//>
          <${Button} isOff=${place === 0} onClick=${(event) => move(event.currentTarget, pick, place - 1)}>Up<${Unseen}>${moment(pick)}<//><//>
          <${Button} isOff=${place === picks.length - 1} onClick=${(event) => move(event.currentTarget, pick, place + 1)}>Down<${Unseen}>${moment(pick)}<//><//>
          <${Button} onClick=${() => remove([pick])}>Remove<${Unseen}>${moment(pick)}<//><//>
        </div>
      </li>`)}
    </ol>
    <div class="row">
      <${Button} isOff=${!picks.length} onClick=${() => remove(picks)}>Empty the bin<//>
      <${Button} isOff=${!bin.can_undo} onClick=${bin.undo}>Put back what was removed<//>
    </div>`;
}
