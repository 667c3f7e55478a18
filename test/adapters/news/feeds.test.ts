import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { feedSource } from '../../../src/adapters/news/feed.ts';
import { fetchHeadlines } from '../../../src/adapters/news/source.ts';
import { iso } from '../../../src/lib/time.ts';
import { rss, startFeed } from '../../support/feed.ts';
import { hasShared, shared } from '../../support/shared.ts';

async function serve(body, type = 'application/xml') {
  const feed = await startFeed();
  feed.reply(body, { headers: { 'content-type': type } });
  return fetchHeadlines(feedSource(feed.url, 0), fetch);
}

async function itemsIn(body, type = 'application/xml') {
  const result = await serve(body, type);
  if (!result.ok) throw new Error(result.fault);
  return result.items;
}

const channel = (items) => `<rss><channel><title>Channel</title>${items}</channel></rss>`;
const bytes = (text) => Buffer.from(text, 'latin1');

describe('a feed', () => {
  it('in RSS gives each item its own title, link, date and outlet', async () => {
    const item = `<item><media:title>Photo</media:title><title><![CDATA[S&P <i>up</i>]]> & oil&rsquo;s flat</title>
      <description>a <br> b</description><media:content><title>Caption</title></media:content>
      <link> https://example.com/a?x=1&amp;y=2 </link><source url="https://wire.example">Wire</source>
      <pubDate>Mon, 02 Mar 2026 07:00:00 EST</pubDate></item>`;
    expect(await itemsIn(`\ufeff${channel(item)}`)).toEqual([
      {
        title: 'S&P up & oil’s flat',
        url: 'https://example.com/a?x=1&y=2',
        source: 'Wire',
        publishedAt: Date.parse('2026-03-02T12:00:00Z'),
      },
    ]);
  });

  it('in Atom is dated by publication and linked to the article', async () => {
    const atom = `<feed xmlns="http://www.w3.org/2005/Atom"><entry>
      <title type="xhtml"><div>Gold <b>firms</b></div></title>
      <link rel="enclosure" href="https://example.com/a.jpg"/><link href="https://www.example.com/a"/>
      <updated>2026-03-02T15:00:00Z</updated><published>2026-03-02T20:00:00+08:00</published></entry></feed>`;
    const publishedAt = Date.parse('2026-03-02T12:00:00Z');
    expect(await itemsIn(atom)).toEqual([
      { title: 'Gold firms', url: 'https://www.example.com/a', source: 'example.com', publishedAt },
    ]);
  });

  it('in RDF is read too', async () => {
    const rdf = '<rdf:RDF><channel/><item><title>Oil flat</title><dc:date>2026-03-02</dc:date></item></rdf:RDF>';
    expect(await itemsIn(rdf)).toMatchObject([{ title: 'Oil flat', publishedAt: Date.parse('2026-03-02') }]);
  });

  it.each([
    ['2026-03-02 12:00:00', '2026-03-02T12:00:00Z'],
    ['2026-03-02T12:00:00', '2026-03-02T12:00:00Z'],
    ['2026-03-02T12:00:00.000Z', '2026-03-02T12:00:00Z'],
    ['2026-03-02 20:00:00  +0800', '2026-03-02T12:00:00Z'],
    ['2026/03/02 12:00', '2026-03-02T12:00:00Z'],
    ['Mon, 02 Mar 2026 12:00:00', '2026-03-02T12:00:00Z'],
    ['Mon, 2 Mar 26 13:00 +0100', '2026-03-02T12:00:00Z'],
    ['Mar 02, 2026 12:00 GMT', '2026-03-02T12:00:00Z'],
    ['02/03/2026', null],
    ['Issue 12', null],
  ])('dated %s means %s in any time zone', async (date, expected) => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    onTestFinished(() => void vi.unstubAllEnvs());
    const [{ publishedAt }] = await itemsIn(channel(`<item><title>T</title><pubDate>${date}</pubDate></item>`));
    expect(publishedAt && iso(publishedAt)).toBe(expected);
  });

  it.each([
    ['GBK', bytes(rss(['\xbb\xc6\xbd\xf0'], 'GBK')), 'text/xml; charset=utf-8', '黄金'],
    ['ISO-8859-1', bytes(rss(['caf\xe9'], 'ISO-8859-1')), 'text/xml', 'café'],
    ['windows-1252', bytes(rss(['\x93\x805\x94'], 'windows-1252')), 'text/xml', '“€5”'],
    [
      'its header',
      bytes(channel('<item><title>\xbb\xc6\xbd\xf0</title></item>')),
      'text/xml; charset="gb2312"',
      '黄金',
    ],
  ])('is decoded as %s declares', async (_name, body, type, title) => {
    expect(await itemsIn(body, type)).toMatchObject([{ title }]);
  });

  it.each([
    ['an HTML page', '<!doctype html><html><body>Checking your browser</body></html>', /not an RSS or Atom feed/],
    ['an empty reply', '', /not a complete/],
    ['cut short', rss(['One', 'Two']).slice(0, -30), /not a complete/],
    ['in an unknown charset', rss(['One'], 'klingon'), /unknown charset, klingon/],
    ['not in its declared charset', bytes(rss(['\xbb\xc6\xbd\xf0'])), /not in UTF-8/],
    ['too large', rss(['x'.repeat(6 * 1024 * 1024)]), /larger than/],
  ])('fails when it is %s', async (_name, body, fault) => {
    expect(await serve(body)).toMatchObject({ ok: false, fault: expect.stringMatching(fault) });
  });

  it.each([channel(''), '<feed/>'])('with no items is no failure: %s', async (body) => {
    expect(await itemsIn(body)).toEqual([]);
  });

  it('keeps only web links that name an article', async () => {
    const shared = ['A', 'B', 'C'].map((title) => ({ title, url: 'https://example.com/live' }));
    const items = await itemsIn(rss([...shared, { title: 'D', url: 'javascript:void(0)' }]));
    expect(items.map(({ url }) => url)).toEqual(['', '', '', '']);
  });

  it('that is very long gives its newest items', async () => {
    const items = await itemsIn(
      rss(Array.from({ length: 2000 }, (_, n) => ({ title: `N${n}`, time: 1e12 + n * 1000 }))),
    );
    expect([items.length, items.at(-1)?.title]).toEqual([300, 'N1999']);
  });
});

describe.skipIf(!hasShared)('a real feed', () => {
  it.each([
    ['coindesk.rss', 'utf8', 'item', 'pubDate'],
    ['cointelegraph.rss', 'utf8', 'item', 'pubDate'],
    ['guardian.rss', 'utf8', 'item', 'pubDate'],
    ['heise.atom', 'utf8', 'entry', 'published'],
    ['jornal-de-noticias-iso-8859-1.rss', 'latin1', 'item', 'pubDate'],
  ] as const)('%s gives every title and time that a plain text search finds', async (name, encoding, item, date) => {
    const body = readFileSync(shared(`feeds/${name}`));
    const inside = (xml, tag) => xml.match(`<${tag}[^>]*>(?:<!\\[CDATA\\[)?([^]*?)(?:\\]\\]>)?</${tag}>`)[1];
    const [, ...blocks] = body.toString(encoding).split(`<${item}>`);
    const expected = blocks.map((xml) => {
      const title = inside(xml, 'title').replaceAll('&amp;', '&').replaceAll('&quot;', '"').replace(/\s+/g, ' ');
      return `${Date.parse(inside(xml, date))} ${title.trim()}`;
    });
    const items = await itemsIn(body);
    expect(expected.length).toBeGreaterThan(1);
    expect(items.map(({ publishedAt, title }) => `${publishedAt} ${title}`).sort()).toEqual(expected.sort());
  });
});
