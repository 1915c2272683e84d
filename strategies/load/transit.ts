// The views of goods in transit.
import type { JoinedView, Mirror } from '../model.js';

/** `timeZoneOf` gives a connection's. */
export function transitViews(_mirrors: Mirror[], _timeZoneOf: (connection: string) => string): JoinedView[] {
  return [];
}
