// Calling the server, with the key that was entered in this tab. Paths are relative, for a proxy's sake.

import { $, tabStore } from "./dom.js";

const TEMPORARY = [408, 429, 502, 503, 504];

export const key = tabStore("key");

/** An Error whose message can be shown. If it `isTemporary`, the same request may succeed later. */
const failure = (message, isTemporary) => Object.assign(new Error(message), { isTemporary });

/** Gives the answer's JSON, or its blob. It gives up after `seconds`, or when the `controller` aborts. */
export async function call(path, body, { seconds = 20, asBlob = false, controller = new AbortController() } = {}) {
  const isForm = body instanceof FormData;
  const timer = setTimeout(() => controller.abort(), 1000 * seconds);
  let response;
  try {
    response = await fetch(path, {
      method: body ? "POST" : "GET",
      body: isForm ? body : JSON.stringify(body),
      headers: {
        ...(isForm ? {} : { "Content-Type": "application/json" }),
        ...(key.get() ? { Authorization: `Bearer ${key.get().replace(/[^ -~]/g, "?")}` } : {}),
      },
      signal: controller.signal,
    });
    if (response.ok) return await (asBlob ? response.blob() : response.json());
  } catch {
    throw failure(controller.signal.aborted ? "The server does not answer." : "The server cannot be reached.", true);
  } finally {
    clearTimeout(timer);
  }
  const { error = `The server answered with error ${response.status}.` } = await response.json().catch(() => ({}));
  if (response.status === 403 && /\bkey\b/.test(error)) $("unlock").hidden = false;
  throw failure(error, TEMPORARY.includes(response.status));
}

export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}

/** The form for the key closes, and `resume` runs, only once the server has accepted the key at `path`. */
export function whenUnlocked(path, resume) {
  $("unlock").onsubmit = async (event) => {
    event.preventDefault();
    key.set($("key").value.trim());
    try {
      await call(path);
      $("unlock").hidden = true;
      $("key").value = $("key-problem").textContent = "";
      resume();
    } catch (error) {
      key.set(undefined);
      $("key-problem").textContent = error.message;
      $("key").select();
    }
  };
}

export const pairOf = (model) => ({ source: model.source.code, target: model.target.code, model: model.name });
