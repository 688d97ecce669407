// Carries the page's questions to Python in a worker, and shows how much of it has been loaded.
// On a static site this takes the place of the lab's http.js.

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });

/** @type {{resolve: (reply: string) => void, reject: (error: Error) => void}[]} The oldest first. */
const waiting = [];

/** @param {MessageEvent} message */
worker.onmessage = (message) => {
  const { loaded, reply, failure } = message.data;
  if (loaded) document.querySelector("#loading progress")?.setAttribute("value", loaded);
  else if (failure) waiting.shift()?.reject(new Error(`Python stopped: ${failure} Reload this page.`));
  else waiting.shift()?.resolve(reply);
};
worker.onerror = () => waiting.shift()?.reject(new Error("Python did not start. Reload this page, or try a newer browser."));

/**
 * Send a question's JSON to Python, and return the reply's. A failure is thrown, in the user's words.
 * @type {(topic: string, body: string) => Promise<string>}
 */
export function send(topic, body) {
  worker.postMessage({ topic, body });
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}
