/** Which proxy the environment names for an address. Bun itself applies NO_PROXY to the one that it is given. */

export interface ProxySetting {
  url: string;
  /** The variable that names it. Errors mention this, since the address may hold a password. */
  variable: string;
}

const THIS_MACHINE = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

export function proxyFor({ protocol, hostname }: URL): ProxySetting | undefined {
  if (THIS_MACHINE.test(hostname)) return undefined;
  const names = [`${protocol.slice(0, -1)}_proxy`, "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);
  for (const variable of names) {
    const value = process.env[variable]?.trim();
    if (value) return { variable, url: value.includes("://") ? value : `http://${value}` };
  }
  return undefined;
}
