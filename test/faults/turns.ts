// Lets one thing happen at a time. The seed says whose turn it is, so work interleaves the same way in every run.
export function takeTurns(random) {
  const waiting = [];
  let busy = false;

  /** A moment later, by when whoever the last turn woke has asked for the next. */
  function next() {
    setImmediate(() => {
      busy = waiting.length > 0;
      if (busy) waiting.splice(random.between(0, waiting.length - 1), 1)[0]();
    });
  }

  return <T>(work: () => Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      waiting.push(() => work().then(resolve, reject).finally(next));
      if (!busy) next();
      busy = true;
    });
}
