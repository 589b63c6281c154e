// Calls to the server.

import { byId } from "./shared/dom.js";

const NO_ANSWER = "The server does not answer. Is `geostore serve` still running?";

// What failed while the server was away is loaded again when it is back.
let hadOutage = false;
export const noteOutage = () => (hadOutage = true);

export function takeOutage() {
  const had = hadOutage;
  hadOutage = false;
  return had;
}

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

export async function getFile(path, parameters) {
  const response = await request("GET", withQuery(path, parameters));
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  return { name, content: await response.blob() };
}

// By XMLHttpRequest, since fetch does not tell how much has been sent.
export function sendFile(path, file, showShare, signal) {
  const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  sending.open("POST", withQuery(path, { name: file.name }));
  for (const header of Object.entries(authorisation())) sending.setRequestHeader(...header);
  sending.upload.onprogress = ({ loaded, total }) => showShare(loaded / total);
  signal.onabort = () => sending.abort();
  return new Promise((resolve, reject) => {
    const unsent = "It was not sent. Check that the server runs, and that it is a file: put a folder in a zip file.";
    sending.onloadend = () =>
      sending.status === 201 ? resolve(sending.response) : reject(new Error(sending.response?.detail ?? unsent));
    sending.send(file);
  });
}

async function call(...parts) {
  const response = await request(...parts);
  return response.status === 204 ? null : response.json();
}

// A refusal has its `status`, and `isPassing` if asking again will soon succeed.
async function request(method, url, body, signal) {
  const response = await fetch(url, { method, body, signal, headers: authorisation() }).catch((error) => {
    if (signal?.aborted) throw error;
    noteOutage();
    throw new Error(NO_ANSWER);
  });
  const { ok, status, headers } = response;
  if (ok) return response;
  if (status === 401) return askForToken().then(() => request(method, url, body, signal));
  if (status > 500) noteOutage();
  const { detail } = await response.json().catch(() => ({ detail: NO_ANSWER })); // a proxy's own page
  throw Object.assign(new Error(detail), { status, isPassing: headers.has("Retry-After") });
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
