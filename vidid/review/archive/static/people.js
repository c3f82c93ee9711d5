// Those who recur, so that each is named once.
import { html, useState } from "../../static/vendor/preact.js";
import { ask, clock, counted, fileName, Outcome, Pages, useAnswer } from "./parts.js";

export function People({ place, go, say }) {
  const [round, setRound] = useState(0);
  const { answer, error } = useAnswer("people", { page: Number(place.fields.page) || 0 }, round);

  async function name(event, group) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget);
    const wanted = { group: group.id, name: fields.get("name").trim(), places: fields.getAll("place").map(Number) };
    if (!wanted.name || !wanted.places.length) return say(new Error("Give a name, and tick at least one portrait."));
    say("Naming…");
    await ask("people/name", wanted).then(
      ({ warnings }) => say([`${wanted.name} is named in ${counted(wanted.places.length, "item")}.`, ...warnings].join(" ")),
      say,
    );
    setRound((last) => last + 1);
  }

  return html`
    <p>These faces look alike in two items or more. Untick any who is someone else: a name is spoken in each item's description.</p>
    <${Outcome} error=${error}>${answer ? counted(answer.count, "group") : "Comparing faces…"}<//>
    ${answer?.rows.map((group) => html`<${Group} key=${group.id} group=${group} submit=${(event) => name(event, group)} />`)}
    ${answer && html`<${Pages} ...${answer} turnTo=${(page) => go("people", { page }, true)} />`}`;
}

function Group({ group, submit }) {
  const known = group.members.find((member) => member.name)?.name;
  const title = `${known ?? group.members[0].label}, in ${counted(group.members.length, "item")}`;
  return html`<form class="group" onSubmit=${submit}>
    <fieldset>
      <legend><h3>${title}</h3></legend>
      <div class="portraits">
        ${group.members.map((member, place) => html`<label>
          <img src=${`item/${member.key}/${member.thumbnail}`} alt="" loading="lazy" />
          <span><input type="checkbox" name="place" value=${place} defaultChecked /> ${member.name ?? member.label}</span>
          <span class="faint" title=${member.file}>${fileName(member.file)}, ${clock(member.screen_time)} on screen</span>
        </label>`)}
      </div>
      <div class="row">
        <label>Name <input name="name" defaultValue=${known ?? ""} autocomplete="off" /></label>
        <button>Name those ticked</button>
      </div>
    </fieldset>
  </form>`;
}
