// The frame of every page. `console.js` refreshes each element that is marked as a region.
import type { VNode } from 'preact';
import { explain } from '../../../activities/contract/catalogue/problems.js';
import { sentences, type Text } from '../../../activities/contract/catalogue/text.js';
import { pathWith, useVisit } from '../visit.js';
import { ops } from '../words/actions.js';
import { frame } from '../words/frame.js';
import { Explained, Notice, type Parent } from './parts.js';

const MENU = { overview: '/', bills: '/bills', months: '/months', reports: '/reports', activity: '/activity' };
export type Section = keyof typeof MENU;

export interface Page {
  title: Text | string;
  section?: Section;
  /** Its content is refreshed. Any other page only watches the installation. */
  live?: boolean;
  /** It says itself what is away. */
  ownsSystems?: boolean;
  /** When its content was read, if not just now. */
  readAt?: number;
  status?: number;
  content: VNode | null;
}

/** Its children come before the content. */
export function Layout(page: Page & Parent): VNode {
  const { title, section, live, ownsSystems, readAt = Date.now(), content, children } = page;
  const { t, language, zone, time, here, overview, done, person } = useVisit();
  return (
    <html lang={language === 'zh' ? 'zh-CN' : 'en'}>
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${t(title)} · kdflow`}</title>
        <link rel="icon" href="/assets/icon.svg" />
        <link rel="stylesheet" href="/assets/console.css" />
        <script type="module" src="/assets/console.js" />
        {live && (
          <noscript>
            <meta http-equiv="refresh" content="30" />
          </noscript>
        )}
      </head>
      <body data-live={overview && pathWith(live ? here() : '/pulse', { done: done?.id })}>
        <a class="skip" href="#main">
          {t(frame.skip)}
        </a>
        <Top section={section} />
        <main id="main" tabIndex={-1}>
          <div id="no-contact" role="alert" hidden>
            <Notice tone="bad" title={frame.noContact}>
              <p>{t(frame.noContactMeans)}</p>
            </Notice>
          </div>
          <div id="systems" role="alert" data-region>
            {!ownsSystems && <Systems />}
          </div>
          {person && !person.mayAct && <p class="muted">{t(ops.onlyLooks)}</p>}
          {children}
          <div id="content" data-region={live || undefined}>
            {content}
          </div>
        </main>
        <footer id="footer" data-region={live || undefined}>
          {overview && t(sentences(frame.readAt(time(readAt)), frame.zone(zone)))}
        </footer>
      </body>
    </html>
  );
}

/** What is wrong with the whole installation. While `away` is on the page, nothing is green. */
export function Systems(): VNode {
  const { problemDetails = [] } = useVisit().overview ?? {};
  return (
    <>
      {problemDetails.map((problem) => (
        <div class="away">
          <Explained tone="bad" said={explain(problem)} />
        </div>
      ))}
    </>
  );
}

function Top({ section }: { section?: Section }): VNode {
  const { t, language, here, person } = useVisit();
  const [other, tag, name] = language === 'zh' ? ['en', 'en', 'English'] : ['zh', 'zh-CN', '中文'];
  return (
    <header class="top">
      <div>
        <a class="brand" href="/">
          <img src="/assets/icon.svg" width="24" height="24" alt="" />
          kdflow
        </a>
        {person && (
          <nav aria-label={t(frame.menu)}>
            {(Object.keys(MENU) as Section[]).map((each) => (
              <a href={MENU[each]} aria-current={each === section ? 'page' : undefined}>
                {t(frame[each])}
              </a>
            ))}
          </nav>
        )}
        <div class="account">
          <a href={here({ lang: other })} lang={tag}>
            {name}
          </a>
          {person?.name && (
            <form method="post" action="/logout" class="row">
              <span class="muted">{person.name}</span>
              <button class="link">{t(frame.logOut)}</button>
            </form>
          )}
        </div>
      </div>
    </header>
  );
}
