// Calls to the control API. docs/http.md lists them.

export class Refusal extends Error {}

/** Moves a token out of the address, where it would be bookmarked and shared. */
export function takeToken() {
  const found = location.hash.match(/[#&]token=([^&]*)/);
  if (found) {
    sessionStorage.setItem("token", decodeURIComponent(found[1]));
    history.replaceState(null, "", `#${location.hash.replace(found[0], "").replace(/^[#&]/, "")}`);
  }
}

export const path = (...parts) => `v1/${parts.map(encodeURIComponent).join("/")}`;

export async function call(method, url, body) {
  const token = sessionStorage.getItem("token");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const reply = await fetch(url, { method, headers, body: JSON.stringify(body) });
  if (reply.status === 401) {
    throw new Refusal("Add #token=TOKEN to this address, with the token from muster's ready line.");
  }
  const result = await reply.json();
  if (!reply.ok) throw new Refusal(result.error);
  return result;
}

export const get = (...parts) => call("GET", path(...parts));
