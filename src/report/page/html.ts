// The HTML document around the page's script, in its saved and its served form.
import { createHash } from 'node:crypto';
import { script, style } from './assets.ts';

const hashOf = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** The content security policy. It runs only our script and style, and forbids parsing strings as markup. */
const policy = (connect: string): string =>
  [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    `connect-src ${connect}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');

const ICON = encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><circle cx="8" cy="8" r="5.5" fill="none" ' +
    'stroke="#3b6fe0" stroke-width="3" stroke-dasharray="28 7"/></svg>',
);

/** Journal text is never written into the markup. It is embedded as base64, or the script fetches it. */
const html = (connect: string, data: string): string => `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy(connect)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>looptrader</title>
<link rel="icon" href="data:image/svg+xml,${ICON}">
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript. looptrader report --json prints the same figures.</noscript>
${data}
<script>${script}</script>
</body>
</html>
`;

export const savedPage = (packed: Buffer): string =>
  html("'none'", `<script type="application/gzip" id="saved">${packed.toString('base64')}</script>`);

export const servedPage = (): { body: Buffer; policy: string } => ({
  body: Buffer.from(html("'self'", '')),
  policy: `${policy("'self'")}; frame-ancestors 'none'`,
});
