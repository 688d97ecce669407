// Carries the page's questions to the local server. A static site has a script of its own for this.

/**
 * Send a question's JSON to Python, and return the reply's. A failure is thrown, in the user's words.
 * @type {(topic: string, body: string) => Promise<string>}
 */
export async function send(topic, body) {
  const response = await fetch(topic, { method: "POST", body }).catch(() => {
    throw new Error("The lab does not answer. Start perceptron lab again, and reload this page.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}
