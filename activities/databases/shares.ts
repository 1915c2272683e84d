// Who may use a connection next. Each kind of work has some of its own, so that none can starve another.

export interface Share {
  /** How many connections it can always have. */
  own: number;
  /** Whether it can also have some of the spare ones. */
  borrows: boolean;
  inUse: number;
}

/** Gives the function that ends the turn, or nothing if no turn came in time. */
type TakeTurn = (share: Share, patience: number, signal?: AbortSignal) => Promise<(() => void) | undefined>;

export function shareOut(spare: number): TakeTurn {
  const line = new Set<{ share: Share; admit: () => void }>();
  let free = spare;

  const borrowedBy = ({ own, inUse }: Share): number => Math.max(inUse - own, 0);
  /** Nobody borrows more than they leave, so work that is stuck holds half of the spare ones, the next a quarter. */
  const hasRoom = (share: Share): boolean => share.inUse < share.own || (share.borrows && borrowedBy(share) < free);

  function count(share: Share, change: 1 | -1): void {
    free += borrowedBy(share);
    share.inUse += change;
    free -= borrowedBy(share);
  }

  function moveLine(): void {
    for (const { share, admit } of line) if (hasRoom(share)) admit();
  }

  return (share, patience, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const place = { share, admit };
      const timer = setTimeout(() => (leaveLine(), resolve(undefined)), patience);
      const onAbort = (): void => (leaveLine(), reject(signal!.reason as Error));
      function leaveLine(): void {
        line.delete(place);
        clearTimeout(timer);
        signal?.removeEventListener('abort', onAbort);
      }
      function admit(): void {
        leaveLine();
        count(share, 1);
        resolve(() => (count(share, -1), moveLine()));
      }
      signal?.addEventListener('abort', onAbort);
      line.add(place);
      moveLine();
    });
}
