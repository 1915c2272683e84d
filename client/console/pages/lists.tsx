// The pages that are one list, and the page of an error.
import type { VNode } from 'preact';
import type { Explanation, Text } from '../../../activities/contract/catalogue/text.js';
import type { Run } from '../../../activities/contract/jobs.js';
import type { Action } from '../../../activities/hub/actions.js';
import type { Visit } from '../visit.js';
import { acting, frame, strategy as words } from '../words.js';
import { Actions } from './activity.js';
import { Jobs } from './jobs.js';
import type { Page } from './layout.js';
import { Card, Explained, Heading, PAGE_SIZE, Pager } from './parts.js';

/** One more than a page is given, if there are more. */
export function jobsPage({ t }: Visit, strategy: string, runs: Omit<Run, 'strategy'>[], page: number): Page {
  const content = (
    <>
      <Heading title={t(words.allJobs)} strategy={strategy} />
      <Card>
        <Jobs strategy={strategy} runs={runs.slice(0, PAGE_SIZE)} />
        <Pager page={page} hasMore={runs.length > PAGE_SIZE} />
      </Card>
    </>
  );
  return { title: words.allJobs, section: 'overview', content };
}

export function activityPage({ t }: Visit, actions: Action[], page: number): Page {
  const content = (
    <>
      <Heading title={t(frame.activity)} />
      <Card>
        <Actions rows={actions.slice(0, PAGE_SIZE)} />
        <Pager page={page} hasMore={actions.length > PAGE_SIZE} />
        <small>{t(acting.onlyHere)}</small>
      </Card>
    </>
  );
  return { title: frame.activity, section: 'activity', content };
}

export function errorPage({ t }: Visit, title: Text, why?: Text | Explanation): Page {
  const said: VNode | undefined = why && ('what' in why ? <Explained tone="bad" said={why} /> : <Card>{t(why)}</Card>);
  const content = (
    <>
      <Heading title={t(title)} />
      {said}
    </>
  );
  return { title, content };
}
