// A button and a key for each call: 1 to 9 for the classes, and 0 for indeterminate.
// `choices` are the project's, or those of a blind test, as [class, key].

import { labelled } from "./card.js";
import { button, el, isOutdated } from "./dom.js";

const keyed = (choices) => choices.map(([label, key]) => [key < 10 ? `${key}` : "", label]);

// By the key's place, since on a French keyboard the digits need Shift.
export const callFor = (event, choices) => keyed(choices).find(([key]) => key && [`Digit${key}`, `Numpad${key}`].includes(event.code))?.[1];

export function showCalls(place, choices, current, give) {
  const calls = keyed(choices);
  if (isOutdated(place, calls)) {
    // The second half of a double click would call the next mark unseen.
    const offer = ([key, label]) => button([key && el("kbd", {}, key), labelled(label)], (click) => click.detail < 2 && give(label));
    place.replaceChildren(...calls.map(offer));
  }
  calls.forEach(([, label], at) => (place.children[at].ariaPressed = label === current));
}
