// Small parts for building the page. Users' text goes in as text nodes, never as markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const button = (text, onclick, className = "") => el("button", { type: "button", onclick, className }, text);

// For the tables that the page shares with the report. The gateway has escaped what they hold.
export const parsed = (html) => [...new DOMParser().parseFromString(html, "text/html").body.childNodes];

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const some = (names) => names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");

// `crypto.randomUUID` is missing on a plain http address other than this machine's.
export const newToken = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export function fill(place, ...children) {
  place.replaceChildren(...children.flat().filter(Boolean));
  place.hidden = !place.firstChild;
}

// Whether controls must be built again for `content`. One that is replaced mid-click loses the click.
export function isOutdated(place, content) {
  const before = place.builtFor;
  place.builtFor = JSON.stringify(content);
  return place.builtFor !== before;
}

export function tell(text, ...actions) {
  const dismiss = button("Dismiss", () => tell(""), "quiet");
  fill($("message"), text && [el("span", { className: "grow" }, text), ...actions, dismiss]);
}

// A modal dialog covers the page, so the notices that cannot wait move into it.
export function showModal(dialog) {
  dialog.prepend($("offline"), $("message"));
  dialog.addEventListener("close", () => $("notices").prepend($("offline"), $("message")), { once: true });
  dialog.showModal();
}

export const isTyping = (event) => event.target.matches?.("input:not([type=checkbox]), select");
