/**
 * A language server that only pushes: each line with BAD in it is an error. It writes what it hears to `heard.log`,
 * dies at the word CRASH, and says nothing while there is a file named `hold`. It starts a child, and neither ends when
 * asked to.
 */
import { appendFileSync, existsSync } from "node:fs";
import { createMessageConnection } from "vscode-jsonrpc/node";

const log = (entry) => appendFileSync("heard.log", `${JSON.stringify(entry)}\n`);
const child = Bun.spawn(["sleep", "600"]);
log({ method: "started", pids: [process.pid, child.pid], args: process.argv.slice(2), flavour: process.env.FLAVOUR });
process.on("SIGTERM", () => {});
setInterval(() => {}, 1000);
if (process.argv.includes("--broken")) {
  console.error("no licence");
  process.exit(3);
}
if (process.argv.includes("--chatty")) console.log("Welcome!\r\n\r\n");

/** With --loading it finds no symbol until it has answered a question about a file, as may happen with Pyright. */
let hasLoaded = false;

const rpc = createMessageConnection(process.stdin, process.stdout);
rpc.onRequest((method, params) => {
  log({ method, params });
  if (method === "initialize") return { capabilities: { textDocumentSync: 1 } };
  if (method === "textDocument/rename") return Bun.file("rename.json").json();
  if (process.argv.includes("--loading")) {
    hasLoaded ||= method === "textDocument/documentSymbol";
    const location = { uri: Bun.pathToFileURL("a.mock").href, range: { start: { line: 0, character: 0 } } };
    return hasLoaded ? [{ name: "size", kind: 13, location }] : [];
  }
  return new Promise(() => {});
});
rpc.onNotification(async (method, params) => {
  log({ method, params });
  const { uri, version, text = params.contentChanges?.[0].text } = params?.textDocument ?? {};
  if (text === undefined) return;
  if (text.includes("CRASH")) process.exit(9);
  const diagnostics = text.split("\n").flatMap((words, line) => {
    const start = { line, character: 0 };
    return words.includes("BAD") ? { range: { start, end: start }, message: words } : [];
  });
  void (async () => {
    while (existsSync("hold")) await Bun.sleep(5);
    await rpc.sendNotification("textDocument/publishDiagnostics", { uri, version, diagnostics });
    log({ method: "published" });
  })();
});
rpc.listen();
