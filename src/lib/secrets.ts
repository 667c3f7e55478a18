// Removes keys, tokens and passwords from text before it is logged, stored or sent.
import { unescape as unescapeUrl } from 'node:querystring';

type Variables = Readonly<Record<string, string | undefined>>;
export type Redact = (text: string) => string;

const MASK = '[redacted]';
const SECRET_NAME = /(?:^|_)(?:KEY|SECRET|PASSPHRASE|PASSWORD|TOKEN)$/;
/** Whoever holds one of these URLs can post to it. */
const SECRET_URL_NAMES = ['WEBHOOK_URL', 'HEARTBEAT_URL'];

/** A secret such as `test` or `1234` also occurs in ordinary sentences, so it is removed only after a label. */
const ORDINARY = /^(?:\p{L}{1,7}|\d{1,7}|.{1,3})$/u;
const LABEL = String.raw`(?:(?:key|secret|passphrase|password|token)\\?["']?\s?[:=]\s?\\?["']?|bearer )`;
/** From this length on, a match inside a longer word is no coincidence. */
const DISTINCT_LENGTH = 8;

const URL_LOGIN = /(?<=:\/\/)[^\s/"']+(?=@)/g;
const SECRET_PARAMETER = /(?:key|token|secret|password|auth)$/i;
/** A long run of letters and digits, or a UUID. */
const TOKEN = /(?=[a-z]*\d)[a-z\d]{16}|[\da-f]{8}-[\da-f]{4}-/i;
const SIGNED_PARAMETER = /(\b(?:signature|sign)=|[?&][\w-]{0,20}(?:key|token|secret|password|auth)=)[^\s&"']+/gi;

/** Removes every secret that the settings hold, in each spelling that an error message may quote it in. */
export function redactor(env: Variables, config: object): Redact {
  const withoutKnown = masker(secretsOf(env, config));
  return (text) => withoutKnown(text).replace(URL_LOGIN, MASK).replace(SIGNED_PARAMETER, `$1${MASK}`);
}

/** Removes only the given secrets. It suits text such as links, which a guess from a pattern could spoil. */
export function masker(secrets: string[]): Redact {
  const spellings = new Set(secrets.filter(Boolean).flatMap(spellingsOf));
  const longestFirst = [...spellings].sort((a, b) => b.length - a.length);
  const known = longestFirst.length > 0 ? new RegExp(longestFirst.map(patternOf).join('|'), 'gi') : null;
  return (text) => (known ? text.replace(known, MASK) : text);
}

/** Lists a URL's login and tokens. Its other parts are not secret, and a feed's headlines and links repeat them. */
export function credentialsIn(address: string): string[] {
  const { pathname, searchParams } = new URL(address);
  const labelled = [...searchParams].flatMap(([name, value]) => (SECRET_PARAMETER.test(name) ? value : []));
  const unlabelled = [...pathname.split(/[/.]/), ...searchParams.values()].filter((part) => TOKEN.test(part));
  return [...loginOf(address), ...labelled, ...unlabelled];
}

function secretsOf(env: Variables, config: object): string[] {
  const settings = JSON.stringify(config);
  const isSecret = (name: string) => SECRET_NAME.test(name) || settings.includes(`"api_key_env":"${name}"`);
  const named = Object.entries(env).flatMap(([name, value]) => (isSecret(name) ? (value ?? []) : []));
  const configuredUrls = settings.match(/https?:\/\/[^"]+/g) ?? [];
  return [
    ...named,
    env.TELEGRAM_BOT_TOKEN?.split(':')[1] ?? '',
    ...SECRET_URL_NAMES.flatMap((name) => secretPartsOf(env[name] ?? '')),
    ...[...Object.values(env), ...configuredUrls].flatMap((value) => loginOf(value ?? '')),
  ];
}

function secretPartsOf(address: string): string[] {
  if (!URL.canParse(address)) return [address];
  const { href, host, pathname, search, searchParams } = new URL(address);
  const path = pathname + search;
  const parts = [...pathname.split('/'), ...searchParams.values()];
  // Paths also hold plain words, such as `webhooks`, which are no secret on their own.
  const tokens = parts.filter((part) => part.length >= DISTINCT_LENGTH && !/^[a-z]{1,12}$|^open-apis$/.test(part));
  return path === '/' ? [] : [address, href, host + path, ...tokens];
}

function loginOf(address: string): string[] {
  const url = URL.parse(address);
  return url?.password ? [url.password, unescapeUrl(url.password), basicCredentials(url)] : [];
}

/** Encodes a URL's user and password for a `Basic` authorization header. */
export const basicCredentials = ({ username, password }: URL): string =>
  Buffer.from(`${unescapeUrl(username)}:${unescapeUrl(password)}`).toString('base64');

function spellingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inForm = new URLSearchParams({ '': secret }).toString().slice(1);
  return [secret, encodeURIComponent(secret), inForm, inJson, inJson.replaceAll('/', '\\/')];
}

function patternOf(spelling: string): string {
  const literal = RegExp.escape(spelling);
  if (ORDINARY.test(spelling)) return `(?<=${LABEL})${literal}(?!\\w)`;
  return spelling.length < DISTINCT_LENGTH ? `(?<![a-z\\d])${literal}(?![a-z\\d])` : literal;
}
