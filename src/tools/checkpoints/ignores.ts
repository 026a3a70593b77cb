/**
 * The rules of .gitignore files, for one name at a time. Ripgrep knows them too, but lists neither links nor what it
 * leaves out, and only by knowing that can a scan tell a new file from one that has come into view.
 */

interface Rule {
  matches(text: string): boolean;
  isException: boolean;
  isForFolders: boolean;
  /** It is matched against the path from the rule's folder, not against the name. */
  isAnchored: boolean;
}

const WILDCARD = /[*?[\\]/;

/** Those of one folder, on top of its parents'. */
export class Ignores {
  #text = "";
  /** The last line first, since it wins. */
  #rules: Rule[] = [];

  constructor(
    private readonly folder: string,
    private readonly parent?: Ignores,
  ) {}

  /** Returns whether that changed them. */
  update(text: string): boolean {
    if (text === this.#text) return false;
    this.#text = text;
    this.#rules = text.split(/\r?\n/).flatMap(parse).reverse();
    return true;
  }

  hides(path: string, name: string, isFolder: boolean): boolean {
    const route = path.slice(this.folder.length + 1);
    for (const { matches, isException, isForFolders, isAnchored } of this.#rules) {
      if ((isFolder || !isForFolders) && matches(isAnchored ? route : name)) return !isException;
    }
    return this.parent?.hides(path, name, isFolder) ?? false;
  }
}

function parse(line: string): Rule | [] {
  const [, bang, pattern = "", slash] = /^(!?)(.*?)(\/?)(?<!\\) *$/s.exec(line) ?? [];
  if (!pattern || line.startsWith("#")) return [];
  const matches = matcher(pattern.replace(/^\//, ""));
  return { matches, isException: bang === "!", isForFolders: slash === "/", isAnchored: pattern.includes("/") };
}

function matcher(pattern: string): (text: string) => boolean {
  // Braces and a leading "!" mean nothing to git.
  const glob = new Bun.Glob(pattern.replace(/\\.|[{}]|^!/gs, (found) => (found.length > 1 ? found : `\\${found}`)));
  // Most names fail on the plain text at a pattern's ends, which is far quicker to try.
  const [start = ""] = pattern.split(WILDCARD, 1);
  const end = pattern.slice(pattern.search(/[^*?\]\\/]*$/));
  return (text) => text.startsWith(start) && text.endsWith(end) && glob.match(text);
}
