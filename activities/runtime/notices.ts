// Tells people about a strategy, in plain JSON or as a chat robot's text message.
import { createHmac } from 'node:crypto';
import { isLoopback } from '../../strategies/cleartext.js';
import type { Config, Webhook } from '../../strategies/model.js';
import type { Notice } from '../contract/notices.js';
import { loadAxios } from './axios.js';
import { Fault } from './fault.js';
import { chatText, linesOf, linkOf, type Voice } from './notice-text.js';

/** The robots' codes for "busy" and "too many messages". */
const TRANSIENT_CODES = [-1, 130101, 410100, 660026, 45009, 9499, 11232];
/** A proxy may answer 404 while what is behind it is away. */
const TRANSIENT_STATUSES = [404, 408, 429];

export async function sendNotice(config: Voice & Pick<Config, 'webhook'>, notice: Notice): Promise<undefined> {
  const { webhook } = config;
  if (!webhook) return;
  const { body, params } = requestFor(webhook, config, notice);
  const axios = loadAxios();
  const reply = await axios
    .post<{ errcode?: number; code?: number } | undefined>(webhook.url, body, {
      params,
      signal: AbortSignal.timeout(5000),
      // The environment's proxy would take a notice for this machine to another.
      proxy: isLoopback(new URL(webhook.url).hostname) ? false : undefined,
      maxRedirects: 0,
      maxContentLength: 1 << 20,
      validateStatus: null,
    })
    // The error carries the URL, which holds the robot's token.
    .catch((error: unknown) => {
      throw new Fault(
        'Unavailable',
        `The webhook did not answer (${axios.isAxiosError(error) ? error.code : 'no reply'}).`,
      );
    });
  // Robots report errors inside HTTP 200.
  const code = webhook.format === 'json' ? 0 : (reply.data?.errcode ?? reply.data?.code);
  if (reply.status < 300 && code === 0) return;
  const transient =
    reply.status >= 500 || TRANSIENT_STATUSES.includes(reply.status) || TRANSIENT_CODES.includes(code ?? 0);
  const detail = code === undefined ? `, not as a ${webhook.format} robot does` : code ? `, code ${Number(code)}` : '';
  const answer = `The webhook answered HTTP ${reply.status}${detail}.`;
  throw new Fault(transient ? 'Unavailable' : 'Config', `${answer} Check its url, format and secret.`);
}

function requestFor({ format, secret }: Webhook, voice: Voice, notice: Notice): { body: object; params?: object } {
  const text = chatText(voice, notice);
  switch (format) {
    case 'json': {
      const { strategies, event, at } = notice;
      const about = { taskQueue: voice.temporal.taskQueue, strategy: strategies[0] ?? '', strategies };
      const message = linesOf(voice, notice).join('\n');
      return { body: { ...about, event, message, url: linkOf(voice, notice), at: new Date(at).toISOString() } };
    }
    case 'wecom':
      return { body: { msgtype: 'text', text: { content: text } } };
    case 'dingtalk': {
      const timestamp = Date.now();
      const sign = secret && createHmac('sha256', secret).update(`${timestamp}\n${secret}`).digest('base64');
      return { body: { msgtype: 'text', text: { content: text } }, params: sign ? { timestamp, sign } : undefined };
    }
    case 'feishu': {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const sign = secret && createHmac('sha256', `${timestamp}\n${secret}`).digest('base64');
      return { body: { ...(sign ? { timestamp, sign } : {}), msg_type: 'text', content: { text } } };
    }
  }
}
