/** The ripgrep that was installed beside Tiller. Set by scripts/compile.ts. */
declare const RIPGREP_PATH: string;
