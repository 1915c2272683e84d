// What people are told.
import type { Explanation } from './catalogue/text.js';

/** What happened, and what it means for the reports. It holds no cell value and no secret. */
export interface News extends Pick<Explanation, 'what' | 'means'>, Partial<Pick<Explanation, 'remedy' | 'detail'>> {
  event:
    | 'failing'
    | 'recovered'
    | 'dead-letters'
    | 'removed'
    | 'closed-month'
    | 'restored'
    | 'copy-changed'
    | 'undelivered'
    | 'summary'
    | 'test';
  /** The console's page for it, such as `/months/NAME`. By default the strategy's, or the overview for several. */
  path?: string;
}

export interface Notice extends News {
  /** Their names. A recovery begins with the same one as the notice that it ends. */
  strategies: string[];
  at: number;
}
