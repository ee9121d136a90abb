// Calling the server, with the key that was entered in this tab. Paths are relative, for a proxy's sake.

import { $ } from "./dom.js";

const STORED = `key for ${location.pathname}`;

export const hasKey = () => STORED in sessionStorage;
export const keepKey = (key) => sessionStorage.setItem(STORED, key.trim());

export function whenUnlocked(resume) {
  $("unlock").onsubmit = (event) => {
    event.preventDefault();
    keepKey($("key").value);
    $("unlock").hidden = true;
    resume();
  };
}

/** Throws an Error that can be shown. */
export async function request(path, body) {
  const isForm = body instanceof FormData;
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: isForm ? body : JSON.stringify(body),
    headers: {
      ...(isForm ? {} : { "Content-Type": "application/json" }),
      ...(hasKey() ? { Authorization: `Bearer ${sessionStorage[STORED].replace(/[^ -~]/g, "?")}` } : {}),
    },
  }).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, and try again.");
  });
  if (response.ok) return response;
  const { error = `The server answered with error ${response.status}.` } = await response.json().catch(() => ({}));
  if (response.status === 403 && /\bkey\b/.test(error)) $("unlock").hidden = false;
  throw new Error(error);
}

export const call = async (path, body) => (await request(path, body)).json();

export const pairOf = (model) => ({ source: model.source.code, target: model.target.code, model: model.name });
