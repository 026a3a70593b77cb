/** Compiles Tiller into one folder of the build cache, then drops the builds that it replaces. Run by bin/tiller. */
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { rgPath } from "@vscode/ripgrep";

const root = dirname(import.meta.dir);
const [target = "", callerFolder = root] = process.argv.slice(2);
const build = resolve(callerFolder, target);

async function compile(): Promise<void> {
  mkdirSync(build, { recursive: true, mode: 0o700 });
  writeFileSync(join(build, "source"), root);
  // Bun writes its temporary files into the working folder, and the install may be read-only.
  process.chdir(build);
  // Two first starts each compile under a name of their own, and either result will do.
  const unfinished = join(build, `tiller.${process.pid}`);
  await Bun.build({
    entrypoints: [join(root, "src/cli/main.ts")],
    format: "esm",
    splitting: true,
    minify: true,
    bytecode: true,
    define: { RIPGREP_PATH: JSON.stringify(rgPath) },
    compile: { outfile: unfinished, autoloadDotenv: false, autoloadBunfig: false, execArgv: ["--use-system-ca"] },
  });
  renameSync(unfinished, join(build, "tiller"));
}

function dropOldBuilds(): void {
  for (const name of readdirSync(dirname(build))) {
    const other = join(dirname(build), name);
    if (other === build || !existsSync(join(other, "tiller"))) continue;
    const source = readFileSync(join(other, "source"), "utf8");
    if (source === root || !existsSync(source)) rmSync(other, { recursive: true, force: true });
  }
}

try {
  await compile();
} catch (error) {
  console.error(`tiller: cannot compile into ${build}. XDG_CACHE_HOME can name another place.\n`, error);
  process.exit(1);
}
try {
  dropOldBuilds();
} catch {
  // Another start is dropping the same ones.
}
