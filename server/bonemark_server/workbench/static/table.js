// The table of marked specimens, its catalogues, and the exports.

import { json } from "./api.js";
import { $, button, counted, el, fill, isOutdated, parsed, tell } from "./dom.js";
import { inTurn } from "./edits.js";
import { base, key, state, sync } from "./project.js";
import { repaint, view } from "./views.js";

const GROUPING = `bonemark-grouping ${key}`;
// Null until the user chooses, for the gateway's default.
const grouping = () => JSON.parse(localStorage.getItem(GROUPING));

function choice(column, by) {
  const onchange = ({ target }) => {
    $("group-by").builtFor = null; // the boxes no longer show what they were built for
    localStorage.setItem(GROUPING, JSON.stringify(target.checked ? [...by, column] : by.filter((other) => other !== column)));
    repaint();
  };
  return el("label", { className: "chip" }, el("input", { type: "checkbox", checked: by.includes(column), onchange }), ` ${column}`);
}

function catalogueRow([id, name, count]) {
  const remove = () => confirm(`Forget the specimens of ${name}?`) && inTurn(() => json("DELETE", `${base}/catalogues/${id}`));
  return el("li", {}, el("b", {}, name), `: ${counted(count, "specimen")} `, button("Remove", remove, "quiet"));
}

view("table", async () => {
  if (!state.model) return;
  $("exports").hidden = !state.begun;
  if (!state.begun) return $("frequencies").replaceChildren(el("p", {}, "The table appears here once you have added photographs."));
  const query = (grouping() && ["", ...grouping()])?.map((column) => `by=${encodeURIComponent(column)}`).join("&");
  const { html, by, columns, catalogues } = await json("GET", `${base}/table?${query ?? ""}`);
  const hint = "To group by level, choose Specimens from folders under Marks, or add a catalogue.";
  if (isOutdated($("group-by"), [columns, by])) {
    fill($("group-by"), el("span", { className: "soft" }, columns.length ? "Group by" : hint), columns.map((column) => choice(column, by)));
  }
  $("frequencies").replaceChildren(...parsed(html));
  $("catalogues").replaceChildren(...catalogues.map(catalogueRow));
});

export async function addCatalogue(file) {
  location.hash = "table";
  const path = `${base}/catalogues?name=${encodeURIComponent(file.name)}`;
  const notes = await json("POST", path, file).catch((problem) => [`The catalogue was not added. ${problem.message}`]);
  fill($("catalogue-notes"), notes.join(" "));
  await sync();
  await repaint();
  $("catalogue-notes").scrollIntoView({ block: "nearest" });
}

$("add-catalogue").onclick = () => $("catalogue").click();
$("catalogue").onchange = ({ target }) => addCatalogue(target.files[0]).finally(() => (target.value = ""));

for (const exportButton of $("exports").querySelectorAll("button")) {
  exportButton.onclick = async () => {
    await inTurn(async () => {}); // the file holds every edit that was made before the click
    if (state.waiting) return tell("Some marks are still being classified. Export when they are done.");
    const href = await json("POST", `${base}/export`, { kind: exportButton.dataset.kind, by: grouping() });
    el("a", { href, download: "" }).click();
  };
}
