// Calls to the server.

import { byId } from "./dom.js";

export function authorisation() {
  const token = sessionStorage.getItem("token");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

export function withQuery(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== ""));
  return query.size ? `${path}?${query}` : path;
}

export const get = (path, parameters, signal) => call("GET", withQuery(path, parameters), undefined, signal);
export const post = (path, body, signal) => call("POST", path, JSON.stringify(body), signal);
export const remove = (path, parameters) => call("DELETE", withQuery(path, parameters));

// Each call gives a new signal and aborts the one before, so that a slow answer never replaces a later one.
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export function flatten({ id, geometry, properties }) {
  const [lon, lat] = geometry?.coordinates ?? [null, null];
  return { ...properties, key: id, lat, lon };
}

async function call(method, url, body, signal) {
  const response = await fetch(url, { method, body, signal, headers: authorisation() }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is `geostore serve` still running?");
  });
  if (response.status === 401) return askForToken().then(() => call(method, url, body, signal));
  const content = await response.json();
  if (!response.ok) throw new Error(content.detail);
  return content;
}

let asking;

function askForToken() {
  const dialog = byId("sign-in");
  asking ??= new Promise((resolve) => {
    byId("wrong-token").textContent = sessionStorage.getItem("token") ? "That is not the token." : "";
    dialog.onclose = () => asking && !dialog.open && dialog.showModal();
    dialog.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", byId("token").value.trim());
      asking = null;
      dialog.close();
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
