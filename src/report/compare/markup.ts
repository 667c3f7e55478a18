// Builds HTML in which every inserted value stays text, unless it was itself built here.

/** A piece of HTML that is already safe, and so is inserted without being escaped again. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | readonly Content[];

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (strings: TemplateStringsArray, ...values: Content[]): Markup =>
  new Markup(String.raw({ raw: strings }, ...values.map(sourceOf)));

const STYLE = new Markup(`
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; --rule: #8884; --quiet: light-dark(#59616e, #a0a8b5) }
body { max-width: 64rem; margin: auto; padding: 1rem }
h1 { font-size: 1.4rem } h2 { font-size: 1.1rem; margin: 2rem 0 .5rem }
p, li { overflow-wrap: anywhere }
.verdict { border-left: 4px solid #3b6fe0; padding: .5rem .8rem; background: #3b6fe018; font-size: 1.05rem }
.quiet, caption, th { color: var(--quiet) }
.scroll { overflow-x: auto; min-width: 0 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; font-size: .9rem }
caption { text-align: left; padding-bottom: .3rem }
th, td { padding: .25rem .5rem; text-align: right; white-space: nowrap; border-bottom: 1px solid var(--rule) }
th { font-weight: 500 } tr > :first-child { text-align: left }
.maps { display: grid; gap: 1.5rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 28rem), 1fr)) }
.maps :is(td, th) { text-align: center; padding: .3rem .2rem; font-size: .8rem; border: 0 }
.first { outline: 2px solid; outline-offset: -2px; font-weight: 700 }
.chart > svg { width: 100%; height: 16rem; overflow: visible; font-size: 12px }
svg line { stroke: var(--rule) } svg text { fill: var(--quiet) }
polyline { fill: none; stroke-width: 2; vector-effect: non-scaling-stroke }
.chart { margin: 1.5rem 0 1.5rem 3.2rem }
.legend span { margin-right: 1rem; display: inline-block }
`);

/** A whole page. It has no script, and its policy lets it load nothing. */
export const pageOf = (title: string, body: Content): string =>
  html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>looptrader: ${title}</title>
<style>${STYLE}</style>
</head>
<body>
<h1>${title}</h1>
${body}
</body>
</html>
`.source;
