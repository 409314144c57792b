// The models that the project can use.

import { json } from "./api.js";
import { labelled } from "./card.js";
import { $, button, el, fill, percent } from "./dom.js";
import { inTurn } from "./edits.js";
import { base, key, onChange, rules, state } from "./project.js";
import { watchTask } from "./task.js";
import { view } from "./views.js";

const DECLINED = `bonemark-declined ${key}`;
const use = (version) => inTurn(() => json("PUT", `${base}/model`, { version }));

function panel({ name, version, classes, scores, provenance, findings }) {
  const recall = (label) => (label in (scores?.recall ?? {}) ? percent(scores.recall[label]) : "untested");
  const cells = (label) => [provenance.real[label] ?? 0, provenance.simulated[label] ?? 0, recall(label)];
  const head = el("tr", {}, ["Class", "Photographs", "Simulated", "Recall"].map((text) => el("th", {}, text)));
  const rows = classes.map((label) => el("tr", {}, el("th", {}, labelled(label)), cells(label).map((cell) => el("td", {}, cell))));
  const isOwn = version === state.model.version;
  const choice = isOwn ? el("span", { className: "status confident" }, "this project's model") : button("Use in this project", () => use(version));
  const words = [...findings, `Recipe: ${provenance.recipe}.`, `Data: ${provenance.credit ?? provenance.source}`].map((text) => el("p", {}, text));
  return el(
    "div",
    { className: "panel" },
    el("div", { className: "row" }, el("h3", { className: "grow" }, name, el("small", {}, ` ${version}`)), choice),
    el("div", { className: "model" }, el("table", {}, el("thead", {}, head), el("tbody", {}, rows)), el("div", {}, words)),
  );
}

let shownFor;

async function showModels() {
  const models = await json("GET", `${base}/models`);
  models.sort((a, b) => (b.version === state.model.version) - (a.version === state.model.version));
  $("models").replaceChildren(...models.map(panel));
}

view("models", async () => {
  if (!state.model || shownFor === state.epoch) return;
  shownFor = state.epoch;
  await showModels();
  watchTask(use, showModels);
});
addEventListener("hashchange", () => (shownFor = null), { capture: true });

// The gateway's model may be newer than the project's, but only the user changes a study's results.
function offerGatewaysModel() {
  const { name, version } = rules.model;
  const decline = () => offerGatewaysModel(localStorage.setItem(DECLINED, version));
  const isNews = version !== state.model.version && name !== "starter" && localStorage.getItem(DECLINED) !== version;
  const text = `This project uses the model ${state.model.name} ${state.model.version}, and the gateway has ${name} ${version}.`;
  fill($("other-model"), isNews && [el("span", { className: "grow" }, text), button("Switch to it", () => use(version)), button("Keep mine", decline, "quiet")]);
}

onChange(offerGatewaysModel);
