// Prints what a phone would show, and sends each line typed here to the bot.
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { createChat } from './index.ts';

const { values } = parseArgs({ options: { port: { type: 'string', default: '8790' } } });
const chat = await createChat({
  port: Number(values.port),
  onReceive: ({ service, text }) => console.log(`\n[${service}] ${text}`),
});

console.log(`Simulated chat services. For Telegram, set notify.telegram.api_root to ${chat.url}. In .env:`);
const env = { ...chat.telegramEnv, WEBHOOK_URL: chat.urlOf('json'), HEARTBEAT_URL: chat.urlOf('heartbeat') };
for (const [name, value] of Object.entries(env)) console.log(`${name}=${value}`);

for await (const line of createInterface({ input: process.stdin })) chat.telegram.write(line);
