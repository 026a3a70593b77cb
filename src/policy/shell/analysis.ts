/** What a command line would do, as far as can be told without running it. It judges nothing: the policy does. */

export interface PathUse {
  /** Absolute, as the shell would name it: patterns and `~` are expanded, and links are not resolved. */
  path: string;
  /**
   * - `names`: only names, sizes and the like are shown, as by `ls` or `find`.
   * - `content`: the file is read.
   * - `tree`: so is everything under it, as by `grep -r`.
   * - `linked-tree`: and links in there are followed, as by `grep -R`.
   * - `tracked`: what git has stored of it or of what is under it is shown, as by `git diff`.
   * - `write`: it is made, changed or deleted.
   */
  use: "names" | "content" | "tree" | "linked-tree" | "tracked" | "write";
  /** The shell opens it, not the program, so a rule for the program does not cover it. */
  isRedirect?: boolean;
}

/**
 * One simple command, wherever it stands: in a chain, a pipe, a substitution, a wrapper or `sh -c`. What acts apart
 * from any command is a part too, so that no rule for a program covers it: `> $FILE`, `PATH=bin`, `$((unknown))`.
 */
export interface CommandPart {
  /** What an allow rule must match: its words, unquoted and joined by spaces, less harmless wrappers and redirects. */
  text: string;
  /** Other ways to write it that a deny or ask rule must catch too: without a path, assignments or git's own options. */
  aliases: string[];
  /** The program only reads, with these flags, and `paths` holds all that it reads. A redirect may still write. */
  onlyReads: boolean;
  /** Of any other program, the arguments that name files, as far as they are known. Redirects are always here. */
  paths: PathUse[];
  /** Why it must always be asked about, as the end of "It ...": "downloads from the network". */
  caution?: string;
  /** It cannot do its work without the network, privileges or writing to `.git`. */
  needsOutside: boolean;
  /** The narrow specifier of a `Bash(...)` rule that would allow it again, if there is a safe one. */
  suggestion?: string;
}

export interface ShellAnalysis {
  parts: CommandPart[];
  /** Why some of it could not be understood, as the end of "It ...". `parts` still holds what could. */
  unclear?: string;
}

export interface Surroundings {
  cwd: string;
  home: string;
  projectRoot: string;
}
