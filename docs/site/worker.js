// Runs the lab's Python in Pyodide, away from the page, and answers the page's questions in turn.

const DOWNLOADS_SHARE = 0.8; // of the progress bar; the rest is Python's start
const PACKAGES = "/packages";

const START = `
import pickle
from pathlib import Path

from perceptron_machine.web.lab import mark1, service

mark1.starts |= pickle.loads(Path("${PACKAGES}/starts.pickle").read_bytes())
lab = service.Lab()
lambda topic, body: lab.ask(topic, body.encode()).decode()
`;

/**
 * Download the site's large files, and tell the page how far that has come.
 * @returns {Promise<Record<string, Blob>>} The files by name.
 */
async function download() {
  /** @type {Record<string, number>} */
  const sizes = await (await fetched("sizes.json")).json();
  const total = Object.values(sizes).reduce((sum, size) => sum + size);
  let loaded = 0;
  const files = Object.keys(sizes).map(async (name) => {
    const counter = new TransformStream({
      transform(chunk, stream) {
        loaded += chunk.length;
        postMessage({ loaded: (DOWNLOADS_SHARE * loaded) / total });
        stream.enqueue(chunk);
      },
    });
    return [name, await new Response((await fetched(name)).body?.pipeThrough(counter)).blob()];
  });
  return Object.fromEntries(await Promise.all(files));
}

/**
 * Ask for a file beside this script, and return the response.
 * @param {string} name
 */
async function fetched(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`The site lacks its file python/${name}.`);
  return response;
}

/**
 * Start Python and the lab in it.
 * @returns {Promise<(topic: string, body: string) => string>} The function that answers a question.
 */
async function start() {
  const files = await download();
  // Pyodide gets its files from here, and with their right types, which not every web host sends.
  /** @type {(name: string, type: string) => Blob} */
  const typed = (name, type) => files[name].slice(0, files[name].size, type);
  const script = (/** @type {string} */ name) => import(URL.createObjectURL(typed(name, "text/javascript")));
  globalThis.fetch = async (address) => new Response(typed(String(address).replace(/.*\//, ""), "application/wasm"));

  const { loadPyodide } = await script("pyodide.mjs");
  const createPyodideModule = (await script("pyodide.asm.mjs")).default;
  const indexURL = new URL(".", location.href).href;
  const pyodide = await loadPyodide({ indexURL, createPyodideModule, env: { PYTHONPATH: PACKAGES } });
  postMessage({ loaded: 0.9 });
  for (const name of Object.keys(files).filter((own) => own.endsWith(".whl") || own === "packages.zip")) {
    pyodide.unpackArchive(await files[name].arrayBuffer(), "zip", { extractDir: PACKAGES });
  }
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
  return pyodide.runPython(START);
}

const started = start();

onmessage = async ({ data: { topic, body } }) => {
  try {
    postMessage({ reply: (await started)(topic, body) });
  } catch (error) {
    console.error(error);
    const causes = String(error).match(/^\w*(Error|Exception): .*/gm); // a traceback ends with its cause
    postMessage({ failure: causes?.at(-1) ?? String(error) });
  }
};
