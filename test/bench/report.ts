// How the benchmark prints its figures.
export const whole = (number: number) => Math.round(number).toLocaleString('en');
export const percent = (ratio: number) => `${(100 * ratio).toFixed(1)}%`;
export const times = (ratio: number) => `${ratio.toFixed(2)} times`;
export const show = (measure: string, value: string) => console.log(`  ${measure.padEnd(34)} ${value}`);
/** Each run's value of a figure, for their median. */
export const figures = new Map<string, { values: number[]; spell: (value: number) => string }>();
export function figure(measure: string, value: number, spell: (value: number) => string) {
  figures.set(measure, { spell, values: [...(figures.get(measure)?.values ?? []), value] });
  show(measure, spell(value));
}
export const megabytes = (value: number) => `${whole(value)} MB`;
export const speed = ({ rate, seconds, calls, megabytes, cpuSeconds }) =>
  `${whole(rate)} rows/s (${seconds.toFixed(1)} s, ${calls} calls; worker: ${whole(megabytes)} MB, ${whole(cpuSeconds)} s of CPU)`;
