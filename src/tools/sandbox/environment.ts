/** The variables of a confined command: no credentials, no ways out that would only fail, and caches that it can write. */
import { join } from "node:path";
import { looksSecret } from "../../core/secrets.ts";

const CREDENTIAL =
  /(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|APIKEY)(_|$)|(^|_)(KEY|KEY_ID|PASS|PAT|AUTH|COOKIE)$|_PWD$/i;
const WAY_OUT =
  /^(SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_\w+|(WAYLAND_)?DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DOCKER_HOST|TMUX|WSL_INTEROP|VSCODE_\w*IPC\w*|(HTTPS?|ALL)_PROXY)$/i;

/** Programs outside run what they find in the user's caches, so those stay read-only. */
const REDIRECTED = {
  XDG_CACHE_HOME: "xdg",
  npm_config_cache: "npm",
  BUN_INSTALL_CACHE_DIR: "bun",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOCACHE: "go",
  CCACHE_DIR: "ccache",
  GRADLE_USER_HOME: "gradle",
};

/** Downloads that would be lost from sight when XDG_CACHE_HOME moves, and that cannot be fetched again inside. */
const KEPT_IN_CACHE = {
  COREPACK_HOME: "node/corepack",
  HF_HOME: "huggingface",
  ...(process.platform === "linux" && {
    PLAYWRIGHT_BROWSERS_PATH: "ms-playwright",
    CYPRESS_CACHE_FOLDER: "Cypress",
    POETRY_CACHE_DIR: "pypoetry",
    DENO_DIR: "deno",
  }),
};

export function confinedEnvironment(env: Record<string, string>, caches: string): Record<string, string> {
  const home = env.HOME ?? "/";
  const isHarmless = ([name, value]: [string, string]): boolean =>
    !CREDENTIAL.test(name) && !WAY_OUT.test(name) && (value.startsWith("/") || !looksSecret(value));
  return {
    ...under(env.XDG_CACHE_HOME ?? join(home, ".cache"), KEPT_IN_CACHE),
    GRADLE_RO_DEP_CACHE: join(env.GRADLE_USER_HOME ?? join(home, ".gradle"), "caches"),
    ...Object.fromEntries(Object.entries(env).filter(isHarmless)),
    ...under(caches, REDIRECTED),
  };
}

const under = (folder: string, places: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(places).map(([name, place]) => [name, join(folder, place)]));
