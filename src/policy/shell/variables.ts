/** Which variables can be shown, and which can be set, with no harm. */
import { isKnown, type Value, wordSet } from "./args.ts";

const NUMBERS = wordSet("? $ # ! RANDOM SECONDS LINENO UID EUID PPID BASHPID EPOCHSECONDS PIPESTATUS");
const PUBLIC = wordSet(`@ * - _ PATH OLDPWD USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR HOSTNAME OSTYPE BASH_VERSION
  BASH_REMATCH CI NODE_ENV VIRTUAL_ENV CONDA_DEFAULT_ENV PYTHONPATH GOPATH JAVA_HOME`);

const SETTINGS = wordSet(`CI NODE_ENV RAILS_ENV TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR DEBUG VERBOSE
  RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED CGO_ENABLED GOOS GOARCH`);

/** Bash's own. It runs some, evaluates some as they are set, and changes others by itself. */
const OF_BASH =
  wordSet(`IFS ENV PWD OLDPWD SHELL SHELLOPTS GLOBIGNORE GLOBSORT EXECIGNORE POSIXLY_CORRECT PS4 SRANDOM OPTIND
  HISTCMD MAILCHECK FUNCNAME GROUPS DIRSTACK EPOCHREALTIME REPLY TMPDIR LANG _ histchars`);
/** Those that programs go by, and that the user may have exported already. */
const OF_PROGRAMS =
  /^(BASH|LD_|DYLD_|GIT_|XDG_|LC_|SSH_|LESS|PYTHON|PERL|RUBY|NODE_|TEXTDOMAIN|npm_config_)|^[A-Z]*PATH$|(HOME|PAGER|EDITOR|VISUAL|OPTIONS|OPTS|FLAGS|_CONFIG|(CONFIG|LIBRARY|CONV)_PATH|_PROXY|_proxy)$/;

export const isName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);

/** Of a variable that the line has not set. Undefined if it may hold a secret. */
export function inheritedKind(name: string): Value["kind"] | undefined {
  if (NUMBERS.has(name)) return "number";
  return PUBLIC.has(name) || /^\d+$/.test(name) ? "word" : undefined;
}

/** Whether any program can be given it, and still be the same program. */
export function isHarmlessSetting(name: string, setting: Value): boolean {
  if (!isKnown(setting)) return false;
  if (/^(GIT_)?PAGER$/.test(name)) return /^(cat)?$/.test(setting.value);
  // In some other encodings, a backslash or a bar can be half of a character.
  if (/^(LANG|LC_[A-Z]+)$/.test(name)) return /^(C|POSIX|\w+\.utf-?8)$/i.test(setting.value);
  return SETTINGS.has(name) && /^(\w[\w/,:*=+-]*|\*)?$/.test(setting.value);
}

/** Whether setting it changes what later commands do, even if the line does not export it. */
export const steersCommands = (name: string): boolean =>
  OF_BASH.has(name) || NUMBERS.has(name) || OF_PROGRAMS.test(name);
