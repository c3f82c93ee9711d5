// What the panes are made of. Everything is built from nodes and never from markup, so users' text stays text.
import { clock } from "./clock.js";
import { Component, html, useLayoutEffect, useRef } from "./vendor/preact.js";

// A component that is drawn again only when one of its properties has changed.
export function memo(View) {
  return class extends Component {
    shouldComponentUpdate(next) {
      return Object.keys(next).some((name) => next[name] !== this.props[name]);
    }
    render(properties) {
      return html`<${View} ...${properties} />`;
    }
  };
}

// Once the page has been drawn.
export const focus = (id) => queueMicrotask(() => document.getElementById(id)?.focus());

// It keeps the focus when it has nothing to do, as a disabled button would not.
export function Button({ does, when = true, keys, children, ...rest }) {
  return html`<button type="button" aria-disabled=${!when} aria-keyshortcuts=${keys} title=${keys && `Key: ${keys}`}
    onClick=${() => when && does()} ...${rest}>${children}</button>`;
}

export const Notes = ({ notes }) => notes.filter(Boolean).map((note) => html` <em>${note}</em>`);

const Option = memo(({ id, item, View, isChosen, isCurrent, extra }) => html`
  <li id=${id} role="option" aria-selected=${isChosen} class=${isCurrent ? "current" : ""}>
    <time>${clock(item.start)}</time> <${View} item=${item} extra=${extra} />
  </li>`);

const PAGE_ITEMS = 10;

// Items have a `key` and a `start`. The list is one stop for Tab; the arrow keys choose, and Enter calls `enter`.
export const List = memo(({ id, label, items, View, chosen, current, extras, choose, enter }) => {
  const list = useRef();
  const place = items.findIndex((item) => item.key === chosen);
  const reveal = (key) => {
    const option = document.getElementById(`${id}-${key}`);
    const { scrollTop, clientHeight } = list.current;
    if (!option || (option.offsetTop >= scrollTop && option.offsetTop + option.offsetHeight <= scrollTop + clientHeight)) return;
    list.current.scrollTop = option.offsetTop - clientHeight / 3;
  };
  useLayoutEffect(() => reveal(current), [current]);
  useLayoutEffect(() => reveal(chosen), [chosen]);

  function onKeyDown(event) {
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE_ITEMS, PageDown: PAGE_ITEMS, Home: -Infinity, End: Infinity };
    if (event.key === "Enter") enter?.();
    else if (event.key in moves) choose(items[Math.max(0, Math.min(place + moves[event.key], items.length - 1))]);
    else return;
    event.preventDefault();
  }

  function onClick({ target }) {
    const option = target.closest("li");
    if (option) choose(items[[...list.current.children].indexOf(option)]);
  }

  return html`
    <ol id=${id} ref=${list} role="listbox" aria-label=${label} tabindex="0" hidden=${!items.length}
      aria-activedescendant=${place < 0 ? null : `${id}-${chosen}`} onKeyDown=${onKeyDown} onClick=${onClick}>
      ${items.map((item) => html`<${Option} key=${item.key} id=${`${id}-${item.key}`} item=${item} View=${View}
        isChosen=${item.key === chosen} isCurrent=${item.key === current} extra=${extras?.[item.key]} />`)}
    </ol>`;
});
