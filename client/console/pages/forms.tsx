// The pages that only ask something.
import type { VNode } from 'preact';
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { nameOfStrategy } from '../../../activities/display/titles.js';
import { paths, type Visit } from '../visit.js';
import { login } from '../words/access.js';
import { acting, actions } from '../words/actions.js';
import { frame } from '../words/frame.js';
import type { Page } from './layout.js';
import { Field, Hidden, Notice } from './parts.js';

const alert = (error?: Text): VNode | undefined =>
  error && (
    <div role="alert">
      <Notice tone="bad" title={error} />
    </div>
  );

export function loginPage({ t, here }: Visit, name = '', error?: Text): Page {
  const content = (
    <form method="post" action={here()} class="card narrow">
      <h1>{t(login.title)}</h1>
      {alert(error)}
      <label class="field">
        {t(login.name)}
        <input name="name" value={name} autoComplete="username" autoCapitalize="none" required autoFocus={!name} />
      </label>
      <label class="field">
        {t(login.password)}
        <input name="password" type="password" autoComplete="current-password" required autoFocus={Boolean(name)} />
      </label>
      <button class="primary">{t(login.title)}</button>
    </form>
  );
  return { title: login.title, content };
}

/** With no strategy, it pauses all. */
export function pausePage(
  { t, zone, here, config }: Visit,
  strategy?: string,
  typed?: { reason: string; until: string; error: Text },
): Page {
  const back = strategy ? paths.strategy(strategy) : '/';
  const title = `${t(actions.pause)} ${t(strategy ? nameOfStrategy(config, strategy) : acting.allStrategies)}`;
  const content = (
    <form method="post" action={here()} class="card narrow">
      <h1>{title}</h1>
      <p class="muted">{t(acting.pauseMeans)}</p>
      {alert(typed?.error)}
      <Hidden fields={{ back }} />
      <Field label={acting.reason} name="reason" value={typed?.reason} maxLength={200} required autoFocus />
      <Field label={acting.until(zone)} name="until" value={typed?.until} type="datetime-local" />
      <div class="row">
        <button class="primary">{t(actions.pause)}</button>
        <a class="button" href={back}>
          {t(frame.cancel)}
        </a>
      </div>
    </form>
  );
  return { title, section: 'overview', content };
}
