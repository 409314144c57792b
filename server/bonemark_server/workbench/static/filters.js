// Which marks are shown and in what order, and the counts above them.

import { labelled, placeOf } from "./card.js";
import { $, button, el, isOutdated, number } from "./dom.js";
import { isListed, marks, rules, state } from "./project.js";

const DOUBT = ["unreadable", "missing", "void", "no_mark", "uncertain", "provisional", "confident", "repeat", "sample", "waiting"];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const natural = (text) => text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));
const ORDERS = {
  doubt: (mark) => DOUBT.indexOf(mark.state === "counted" ? mark.status : mark.state) + mark.chance / 2,
  name: (mark) => natural(mark.name),
  specimen: (mark) => natural(`${placeOf(mark) || "\uffff"}\t${mark.name}`),
  label: (mark) => `${mark.label || "\uffff"} ${mark.chance.toFixed(4)}`,
};
// A mark is replaced when it changes, so what is worked out from it can be kept on it.
const textOf = (mark) => (mark.text ??= folded(`${mark.name}\t${placeOf(mark)}\t${mark.note}`));
const CALLS = { "is:none": (mark) => !mark.call, "is:other": (mark) => mark.call && mark.label && mark.call !== mark.label };
const STATES = { "is:unchecked": (mark) => !mark.accepted, "is:loose": (mark) => !mark.specimen };

export let listed = [];
let sortedBy;

export function shown() {
  const order = $("order").value;
  if (order !== sortedBy) {
    const rank = `rank by ${order}`;
    for (const mark of listed) mark[rank] ??= ORDERS[order](mark);
    listed.sort((a, b) => (a[rank] < b[rank] ? -1 : a[rank] > b[rank] ? 1 : a.id - b.id));
    sortedBy = order;
  }
  const [label, call, wanted] = ["by-label", "by-call", "by-state"].map((id) => $(id).value);
  const words = folded($("search").value).split(/\s+/).filter(Boolean);
  return listed.filter(
    (mark) =>
      (!label || (mark.label === label && mark.state === "counted")) &&
      (!call || (CALLS[call]?.(mark) ?? mark.call === call)) &&
      (!wanted || (STATES[wanted]?.(mark) ?? (mark.state === wanted || (mark.state === "counted" && mark.status === wanted)))) &&
      words.every((word) => textOf(mark).includes(word)),
  );
}

function offer(select, options) {
  if (!isOutdated(select, options)) return;
  const chosen = options.some(([value]) => value === select.value) ? select.value : "";
  select.replaceChildren(...options.map(([value, text = value]) => el("option", { value }, text)));
  select.value = chosen;
}

function only(id, value) {
  for (const other of ["search", "by-label", "by-call", "by-state"]) $(other).value = other === id ? value : "";
  $("tools").dispatchEvent(new Event("input"));
}

function showCounts() {
  const [labels, states] = [new Map(), new Map()];
  for (const mark of listed) {
    const [tally, name] = mark.state === "counted" ? [labels, mark.label] : [states, mark.state];
    tally.set(name, (tally.get(name) ?? 0) + 1);
  }
  const chip = (count, words, ...filter) => button([el("b", {}, number(count)), " ", words], () => only(...filter), "chip");
  const parts = [
    ...state.classes.filter(([label]) => labels.has(label)).map(([label]) => chip(labels.get(label), labelled(label), "by-label", label)),
    ...Object.entries(rules.states)
      .filter(([name]) => states.has(name))
      .map(([name, [words, title]]) => Object.assign(chip(states.get(name), words, "by-state", name), { title })),
  ];
  $("counts").replaceChildren(chip(listed.length, "in all"), "=", ...parts.flatMap((part) => ["+", part]).slice(1));
}

export function relist() {
  [listed, sortedBy] = [[...marks.values()].filter(isListed), null];
  const classes = state.classes.map(([label]) => [label]);
  offer($("by-label"), [["", "Any label"], ...classes.slice(0, state.model.classes.length)]);
  offer($("by-call"), [["", "Any call"], ["is:none", "No call yet"], ["is:other", "Call differs from the label"], ...classes]);
  offer($("by-state"), [
    ["", "Any status"],
    ...["confident", "uncertain", "provisional"].map((status) => [status]),
    ...Object.entries(rules.states).map(([name, [words]]) => [name, words]),
    ["is:unchecked", "outline to check"],
    ["is:loose", "no specimen"],
  ]);
  showCounts();
}
