export const STYLE = `
:root { color-scheme: light dark; --ink: #1b1f24; --soft: #57606a; --page: #fff; --panel: #f4f6f8; --rule: #d0d7de;
  --good: #116329; --bad: #b3121f; --warn: #7d4e00; --good-bg: #dafbe1; --bad-bg: #ffebe9; --warn-bg: #fff3c4; --focus: #0b5fce }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --soft: #a2adb8; --page: #0e1217; --panel: #181e26; --rule: #343c46;
    --good: #63dc7a; --bad: #ff9a93; --warn: #efc552; --good-bg: #12301c; --bad-bg: #3e1517; --warn-bg: #372b0b; --focus: #6cb2ff }
}
* { box-sizing: border-box }
body { max-width: 68rem; margin: 0 auto; padding: 1.5rem 1rem 3rem; font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page) }
h1 { margin: 0; font-size: 1.6rem; line-height: 1.25 }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem }
p { margin: .4rem 0; overflow-wrap: anywhere }
a { color: var(--focus) }
nav a { margin-right: .8rem; white-space: nowrap }
[id] { scroll-margin-top: 7rem }
.legend { color: var(--soft) } .legend span { display: inline-block; margin-right: 1rem }
code { overflow-wrap: anywhere; padding: .1rem .3rem; border-radius: 4px; background: var(--panel); font: 13px ui-monospace, monospace }
.files { margin: .4rem 0; padding: 0; list-style: none; overflow-wrap: anywhere; font-size: .9rem }
:focus-visible { outline: 2px solid var(--focus); outline-offset: -2px }
.soft, footer { color: var(--soft) }
footer { margin-top: 2rem; font-size: .85rem }
.good { color: var(--good) } .bad { color: var(--bad) } .warn { color: var(--warn) }
details { border: 1px solid var(--rule); border-radius: 6px; margin: .35rem 0 }
summary { padding: .35rem .7rem; cursor: pointer; overflow-wrap: anywhere }
summary b, .line b { display: inline-block; min-width: 8rem; margin-right: .3rem }
summary > span.soft, .line > span.soft { margin-left: .4rem }
summary small { display: block; padding-left: 1rem; font-size: inherit }
.line { margin: .35rem 0; padding: .35rem .7rem .35rem 1.7rem; border: 1px solid var(--rule); border-radius: 6px }
details > div { padding: 0 .8rem .5rem }
pre { margin: .5rem 0; padding: .5rem .7rem; border-radius: 4px; background: var(--panel); font: 13px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
pre .good, td.good { background: var(--good-bg) } pre .bad, td.bad { background: var(--bad-bg) } td.warn { background: var(--warn-bg) }
.scroll { width: fit-content; max-width: 100%; max-height: 80vh; overflow: auto; margin: .5rem 0; border: 1px solid var(--rule); border-radius: 6px }
table { border-spacing: 0; font-size: .85rem }
th, td { padding: .15rem .6rem; border-bottom: 1px solid var(--rule); white-space: nowrap; text-align: left }
th { background: var(--panel); font-weight: 500 }
thead th { position: sticky; top: 0; z-index: 1; vertical-align: bottom }
tbody th, thead th:first-child { position: sticky; left: 0; white-space: normal; overflow-wrap: anywhere; min-width: 8rem }
tbody th small { white-space: nowrap }
thead th:first-child { z-index: 2 }
.checks { table-layout: fixed; width: 0 }
.checks td, .checks thead th + th { width: 1.8rem; padding: .15rem 0; text-align: center }
.checks thead th:first-child { width: 17rem }
.checks thead span { writing-mode: vertical-rl; rotate: 180deg; padding: .3rem 0 }
.map { width: 100%; table-layout: fixed; margin: .5rem 0; border: 1px solid var(--rule); border-radius: 6px; font-variant-numeric: tabular-nums }
.map th, .map td { white-space: normal; overflow-wrap: anywhere }
.map thead th:first-child { width: 32% }
.map td.bad { font-weight: 600 }
@media (max-width: 40rem) {
  h1 { font-size: 1.3rem }
  summary b, .line b { min-width: 0 }
  details > div { padding: 0 .5rem .4rem }
  .checks thead th:first-child { width: 10rem }
  .map, .map thead, .map tbody { display: block }
  .map thead { position: sticky; top: 0; z-index: 1 }
  .map tr { display: grid; grid-template-columns: repeat(var(--probes), minmax(0, 1fr)) }
  .map tr > :first-child { position: static; grid-column: 1 / -1; width: auto !important; border: 0; padding: .15rem .4rem }
  .map tr > * + * { padding: .15rem 0; text-align: center; font-size: min(.8rem, 19vw / var(--probes)) }
}
`;
