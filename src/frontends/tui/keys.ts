/** The one table of keys: by focus, each action and the keys that do it. */
import type { KeyOverrides } from "../../protocol/preferences.ts";

/** Where a key is looked up: in the innermost focus first, and in `global` last. */
const DEFAULT_KEYS = {
  global: {
    cancel: ["escape"],
    interrupt: ["ctrl+c"],
    transcript: ["ctrl+o"],
    thoughts: ["ctrl+t"],
    suspend: ["ctrl+z"],
    "page-up": ["pageUp"],
    "page-down": ["pageDown"],
    "scroll-up": ["wheelUp", "shift+up"],
    "scroll-down": ["wheelDown", "shift+down"],
  },
  editor: {
    send: ["enter"],
    queue: ["tab", "alt+enter"],
    unqueue: ["alt+up", "ctrl+q"],
    newline: ["shift+enter", "ctrl+j"],
    history: ["ctrl+r"],
    editor: ["ctrl+g"],
    unfold: ["ctrl+x"],
    paste: ["ctrl+v", "alt+v"],
    "delete-or-exit": ["ctrl+d"],
    up: ["up", "ctrl+p"],
    down: ["down", "ctrl+n"],
    left: ["left", "ctrl+b"],
    right: ["right", "ctrl+f"],
    "word-left": ["alt+b", "alt+left", "ctrl+left"],
    "word-right": ["alt+f", "alt+right", "ctrl+right"],
    "line-start": ["ctrl+a", "home"],
    "line-end": ["ctrl+e", "end"],
    "delete-left": ["backspace", "shift+backspace", "ctrl+h"],
    "delete-right": ["delete"],
    "cut-word-left": ["ctrl+w", "alt+backspace", "ctrl+backspace"],
    "cut-word-right": ["alt+d", "alt+delete"],
    "cut-to-start": ["ctrl+u"],
    "cut-to-end": ["ctrl+k"],
    yank: ["ctrl+y"],
    "yank-earlier": ["alt+y"],
    "undo-edit": ["ctrl+-", "ctrl+_", "ctrl+/"],
  },
  menu: {
    accept: ["enter"],
    complete: ["tab"],
    previous: ["up", "ctrl+p", "shift+tab"],
    next: ["down", "ctrl+n", "ctrl+r"],
  },
  dialog: {
    accept: ["enter"],
    previous: ["up", "ctrl+p"],
    next: ["down", "ctrl+n"],
  },
  transcript: {
    cancel: ["escape", "q"],
    "scroll-up": ["up", "k"],
    "scroll-down": ["down", "j"],
    "page-up": ["pageUp", "b"],
    "page-down": ["pageDown", "space"],
    top: ["home", "g"],
    bottom: ["end", "G"],
    search: ["/", "ctrl+f"],
    next: ["n"],
    previous: ["N"],
  },
} as const;

export type Focus = keyof typeof DEFAULT_KEYS;
export type Action = { [F in Focus]: keyof (typeof DEFAULT_KEYS)[F] }[Focus];
