export type Together = <T extends unknown[]>(...work: { [K in keyof T]: () => Promise<T[K]> }) => Promise<T>;

/** Runs pieces of work side by side. If one fails it waits for the others, so that none outlives its activity. */
export const together: Together = async <T>(...work: (() => Promise<unknown>)[]) => {
  const running = work.map((start) => start());
  await Promise.allSettled(running);
  return (await Promise.all(running)) as T;
};
