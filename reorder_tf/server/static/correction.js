// The dialog in which a visitor suggests a better translation.

import { call, pairOf } from "./api.js";
import { $, written } from "./dom.js";
import { showKeys } from "./keys.js";

export function askForCorrection(source, translation, model) {
  Object.assign($("correction-source"), written(source, model.source), { textContent: source });
  Object.assign($("better"), written(translation, model.target), { value: translation });
  showKeys($("target-keys"), $("better"), model.target);
  $("correction-problem").textContent = "";
  $("cancel").onclick = () => $("correction").close();
  $("correction-form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      await call("suggest", { ...pairOf(model), q: source, s: $("better").value });
      $("correction").close();
      $("trace").textContent = "Thank you. Your correction waits for the owner's review.";
    } catch (error) {
      $("correction-problem").textContent = error.message.replace(/^q:/, "The original:").replace(/^s:/, "Your translation:");
    }
  };
  $("correction").showModal();
}
