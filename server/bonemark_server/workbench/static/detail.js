// One mark: its pictures, the analyst's record of it, and the keys that call it and go on.

import { callFor, showCalls } from "./calls.js";
import { fileOf, folderOf, hasPicture } from "./card.js";
import { $, isTyping, number, showModal, tell } from "./dom.js";
import { edit, onUndo } from "./edits.js";
import { showEvidence } from "./evidence.js";
import { handlers, showOutlines } from "./outlines.js";
import { load, pathOf } from "./pictures.js";
import { isListed, marks, onChange, state } from "./project.js";

const inputs = [...$("record").querySelectorAll("input")];
let [mark, sequence, isDrawing] = [null, [], false];
// Rises with all that the user does here, so that a late answer can tell that it is late.
let turn = 0;
// A new strip's id, while the gateway has yet to give it. A call made meanwhile is meant for it.
let awaited = null;

const onPhotograph = (of) => [...marks.values()].filter((other) => other.photograph === of.photograph && isListed(other));
const neighbour = (step) => {
  const at = sequence.indexOf(mark.id);
  return (step > 0 ? sequence.slice(at + 1) : sequence.slice(0, at).reverse()).find((id) => isListed(marks.get(id)));
};

function redraw() {
  const [isFrame, live] = [mark.state === "no_mark", sequence.filter((id) => id === mark.id || isListed(marks.get(id)))];
  const hasFrame = hasPicture(mark) && (isFrame || isDrawing || Boolean(mark.region));
  $("detail-name").textContent = fileOf(mark);
  $("detail-folder").textContent = folderOf(mark);
  $("position").textContent = `${number(live.indexOf(mark.id) + 1)} of ${number(live.length)}`;
  [$("previous").disabled, $("next").disabled] = [!neighbour(-1), !neighbour(1)];
  $("frame-pane").hidden = !hasFrame;
  $("pictures").className = !hasFrame ? "" : !mark.region || $("enlarge").ariaPressed === "true" ? "frame-only" : "with-frame";
  $("enlarge").hidden = $("remove").hidden = !mark.region;
  $("large").hidden = !hasPicture(mark);
  $("agree-hint").hidden = !mark.label;
  $("accept").hidden = Boolean(mark.accepted);
  $("find").hidden = $("draw").hidden = hasFrame || !hasPicture(mark);
  $("calling").hidden = isFrame || mark.state === "unreadable";
  for (const input of inputs) {
    input.disabled = $("calling").hidden && input.name === "call";
    if (!input.isDirty && !input.isSaving) input.value = mark[input.name];
  }
  showCalls($("calls"), state.choices, mark.call, give);
  if (hasFrame) showOutlines(mark, onPhotograph(mark));
  load($("large"), hasPicture(mark) ? pathOf(mark, "large") : null);
  showEvidence(mark);
}

function show(id) {
  if (!marks.has(id)) return;
  inputs.forEach(saveField);
  for (const input of inputs) input.isSaving = null;
  if (!sequence.includes(id)) sequence.splice(sequence.indexOf(mark.id) + 1, 0, id);
  [mark, isDrawing, awaited] = [marks.get(id), false, null];
  $("at-end").hidden = true;
  turn++;
  redraw();
}

export function open(id, among) {
  sequence = among.map((other) => other.id);
  showModal($("detail"));
  $("detail").focus();
  show(id);
}

async function saveField(input) {
  if (!input.isDirty) return;
  const [target, fields, saving] = [awaited ?? mark.id, { [input.name]: input.value }, {}];
  Object.assign(input, { isDirty: false, isSaving: saving });
  await edit(`${input.name} of ${fileOf(mark)}`, "record", [(await target) ?? mark.id], { fields });
  if (input.isSaving === saving) input.isSaving = null;
  if ($("detail").open) redraw();
}

async function give(call) {
  const saidOf = awaited ? marks.get(await awaited) : !$("calling").hidden && mark;
  if (!saidOf) return;
  edit(`call on ${fileOf(saidOf)}`, "record", [saidOf.id], { fields: { call } });
  if (neighbour(1)) show(neighbour(1));
  else $("at-end").hidden = false;
}

handlers.pick = show;
handlers.save = async (moved, region) => {
  const [from, asked] = [moved ?? mark, ++turn];
  tell("");
  const saved = edit(`strip on ${fileOf(from)}`, moved ? "move" : "draw", [from.id], { region });
  if (!moved) awaited = saved;
  const id = await saved;
  if (awaited !== saved) return;
  // While the user types, only a frame may give way to its first strip, which takes its place.
  if (id && (asked === turn || !from.region)) becomes(id);
  awaited = null;
};

// Opens the mark without touching a field that is being typed in.
function becomes(id) {
  if (!sequence.includes(id)) sequence.splice(sequence.indexOf(mark.id) + 1, 0, id);
  mark = marks.get(id);
  redraw();
}

// The open mark changes by itself only when it is gone.
onChange(() => {
  if (!$("detail").open || !mark) return;
  const now = marks.get(mark.id);
  if (isListed(now)) return becomes(now.id);
  if (awaited) return;
  const [sibling] = onPhotograph(mark);
  if (now?.state === "superseded" && sibling) return becomes(sibling.id);
  for (const input of inputs) input.isDirty = false;
  if (isTyping({ target: document.activeElement })) {
    $("detail").focus();
    tell(`${fileOf(mark)} has been removed in another tab.`);
  }
  // A frame that has lost its last outline stays. Otherwise go on, or the next key would call a mark again.
  const onward = sibling && !sibling.region ? sibling.id : neighbour(1);
  const next = onward ?? sibling?.id ?? neighbour(-1);
  if (!next) return $("detail").close();
  show(next);
  $("at-end").hidden = Boolean(onward);
});
onUndo((undone) => $("detail").open && isListed(marks.get(undone.mark)) && show(undone.mark));

for (const input of inputs) {
  input.oninput = () => {
    [input.isDirty, turn] = [true, turn + 1];
    // Typing that begins before a second strip is saved belongs to the mark that is on show.
    if (mark.region) awaited = null;
  };
  input.onchange = input.onblur = () => saveField(input);
}
const step = (direction) => neighbour(direction) && show(neighbour(direction));
const remove = () => edit(`removal of ${fileOf(mark)}`, "remove", [mark.id]);
const KEYS = { ArrowLeft: () => step(-1), ArrowRight: () => step(1), a: () => mark.label && give(mark.label), Delete: remove };

// On the document, since a button that has just been hidden or disabled gives its focus to the body.
document.addEventListener("keydown", (event) => {
  if (!$("detail").open || $("key-dialog").open || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping(event)) return event.key === "Enter" && inputs.includes(event.target) && $("detail").focus();
  const call = callFor(event, state.choices);
  const act = call ? () => give(call) : (KEYS[event.key] ?? KEYS[event.key.toLowerCase()]);
  if (!act) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) act();
});
$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("close").onclick = () => $("detail").close();
$("detail").addEventListener("close", () => inputs.forEach(saveField));
$("accept").onclick = () => edit("accepting an outline", "accept", [mark.id]);
$("remove").onclick = (click) => click.detail < 2 && remove();
$("remove-photograph").onclick = (click) => click.detail < 2 && edit(`removal of ${fileOf(mark)}`, "remove_photographs", [mark.id]);
$("find").onclick = () => edit(`search of ${fileOf(mark)}`, "find", [mark.id]);
$("draw").onclick = () => redraw((isDrawing = true));
$("enlarge").onclick = () => redraw(($("enlarge").ariaPressed = $("enlarge").ariaPressed !== "true"));
addEventListener("beforeunload", (event) => inputs.some((input) => input.isDirty) && event.preventDefault());
