import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/world.js";

const PORTS = ["protocol", "core"];

/** `cli` may import anything. */
const MAY_IMPORT = {
  protocol: [],
  term: [],
  core: ["protocol"],
  frontends: ["protocol", "term", "client"],
  models: PORTS,
  tools: PORTS,
  policy: PORTS,
  store: PORTS,
  tape: PORTS,
  jobs: [...PORTS, "policy", "tools"],
  agents: [...PORTS, "policy", "tools", "workspace"],
  data: [...PORTS, "tools"],
  spark: [...PORTS, "data", "jobs", "tools", "workspace"],
  client: ["protocol"],
  server: [...PORTS, "client"],
  connectors: [...PORTS, "models", "policy", "tools", "workspace"],
  workspace: [...PORTS, "policy", "store", "models", "term"],
};

const files = [...new Bun.Glob("**/*").scanSync(join(ROOT, "src"))];

test("each folder imports only what it may", () => {
  const imports = files.flatMap((file) => {
    const paths = readFileSync(join(ROOT, "src", file), "utf8").matchAll(
      /(?:from |import\(|require\()"(\.[^"]+\.tsx?)"/g,
    );
    return Array.from(paths, ([, path]) => ({
      file,
      from: file.split("/")[0],
      to: join(dirname(file), path).split("/")[0],
    }));
  });
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ from, to }) => from !== to && from !== "cli" && !MAY_IMPORT[from]?.includes(to))).toEqual(
    [],
  );
});

test("a launch loads no library but those that it needs before the first key or request", () => {
  const transpiler = new Bun.Transpiler({ loader: "ts" });
  const entries = ["cli/main.ts", "cli/launch.ts", "frontends/print/print.ts", "frontends/tui/app.ts"];
  const [reached, libraries] = [new Set(entries), new Set()];
  for (const file of reached) {
    const code = file.endsWith(".ts") ? transpiler.transformSync(readFileSync(join(ROOT, "src", file), "utf8")) : "";
    for (const { path } of transpiler.scanImports(code).filter(({ kind }) => kind === "import-statement")) {
      if (path.startsWith(".")) reached.add(join(dirname(file), path));
      else if (!/^(node|bun):/.test(path)) libraries.add(/^(@[^/]+\/)?[^/]+/.exec(path)[0]);
    }
  }
  expect([...libraries].sort()).toEqual(["@earendil-works/pi-tui", "commander"]);
});
