// Keeps an open page up to date, says so when it cannot, and draws the charts. Everything else works without it.
import { Idiomorph } from './idiomorph.js';

const ASK_EVERY = 5000;
const ASK_SOON = 400;
const ANSWER_TIME = 10_000;
const TOO_OLD = 20_000;
const MOST_NAMES = 12;

const { body } = document;
let heardAt = Date.now();
let asking = false;

function showContact(has) {
  body.classList.toggle('out-of-date', !has);
  document.getElementById('no-contact').hidden = has;
}

/** What the visitor has opened, typed or ticked stays as it is. */
const callbacks = {
  beforeNodeMorphed: (node) =>
    !(node instanceof HTMLInputElement && node.type !== 'hidden') && !['CANVAS', 'SELECT'].includes(node.nodeName),
  beforeAttributeUpdated: (name) => name !== 'open' && name !== 'aria-busy',
};

async function refresh() {
  if (asking || document.hidden) return;
  asking = true;
  try {
    const reply = await fetch(body.dataset.live, { redirect: 'manual', signal: AbortSignal.timeout(ANSWER_TIME) });
    // As when the login has ended.
    if (reply.type === 'opaqueredirect') return location.reload();
    const page = new DOMParser().parseFromString(await reply.text(), 'text/html');
    // A proxy's error page is no answer.
    if (!page.body.dataset.live) throw new Error(`HTTP ${reply.status}`);
    for (const region of document.querySelectorAll('[data-region]')) {
      const fresh = page.getElementById(region.id);
      if (fresh) Idiomorph.morph(region, fresh, { callbacks });
    }
    body.dataset.live = page.body.dataset.live;
    heardAt = Date.now();
    showContact(true);
    drawCharts();
  } catch {
    showContact(false);
  } finally {
    asking = false;
    askSoon();
  }
}

/** The page came without something that is still being worked out. */
const askSoon = () => document.querySelector('[data-soon]') && setTimeout(refresh, ASK_SOON);

/** A page that comes back from the background, or from the browser's history, is old until it has been refreshed. */
function wake() {
  if (Date.now() - heardAt > TOO_OLD) body.classList.add('out-of-date');
  refresh();
}

const drawn = new Map();

async function drawCharts() {
  const figures = [...document.querySelectorAll('[data-chart]')];
  if (figures.length > 0) await import('./chart.js');
  for (const [canvas, { chart, data }] of drawn) {
    if (canvas.isConnected && canvas.parentElement.dataset.chart === data) continue;
    chart.destroy();
    drawn.delete(canvas);
  }
  for (const figure of figures) {
    const [canvas, data] = [figure.querySelector('canvas'), figure.dataset.chart];
    if (!drawn.has(canvas)) drawn.set(canvas, { data, chart: draw(canvas, JSON.parse(data)) });
  }
}

function draw(canvas, { labels, series, limit }) {
  const { Chart } = globalThis;
  const style = getComputedStyle(body);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  Object.assign(Chart.defaults, {
    color: colour('muted'),
    borderColor: colour('line'),
    locale: document.documentElement.lang,
  });
  Chart.defaults.font.family = style.fontFamily;
  const bars = series.map(({ label, values, tone }) => ({
    ...{
      label,
      data: values,
      backgroundColor: colour(tone),
      borderRadius: 2,
      maxBarThickness: 22,
      stack: 'bars',
      pointStyle: 'rect',
    },
  }));
  const line = limit && {
    ...{ type: 'line', label: limit.label, data: labels.map(() => limit.value), stack: 'limit' },
    ...{
      borderColor: colour('warn'),
      backgroundColor: colour('warn'),
      borderWidth: 1.5,
      borderDash: [5, 4],
      pointRadius: 0,
      pointStyle: 'line',
    },
  };
  const datasets = line ? [...bars, line] : bars;
  // Days can be told from their neighbours, but names cannot.
  const ticks = labels.length > MOST_NAMES ? { maxRotation: 0, autoSkipPadding: 12 } : { autoSkip: false };
  return new Chart(canvas, {
    type: 'bar',
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      plugins: {
        legend: {
          display: datasets.length > 1,
          position: 'bottom',
          align: 'start',
          labels: { usePointStyle: true, boxHeight: 8 },
        },
      },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks },
        y: {
          stacked: true,
          suggestedMax: 1,
          grace: '5%',
          border: { display: false },
          ticks: { precision: 0, maxTicksLimit: 5 },
        },
      },
    },
  });
}

for (const button of document.querySelectorAll('[data-print]')) button.addEventListener('click', () => print());
// An action can take a while, and a second press would do it twice.
addEventListener('submit', (event) => {
  const form = event.target;
  if (form.method !== 'post') return;
  if (form.hasAttribute('aria-busy')) event.preventDefault();
  form.setAttribute('aria-busy', 'true');
});
addEventListener('pageshow', () =>
  document.querySelectorAll('form[aria-busy]').forEach((form) => form.removeAttribute('aria-busy')),
);

// What was just done is said once, and not again on a reload or in a copied link.
const address = new URL(location);
if (address.searchParams.has('done')) {
  address.searchParams.delete('done');
  history.replaceState(null, '', address);
}

if (body.dataset.live) {
  setInterval(wake, ASK_EVERY);
  askSoon();
  document.addEventListener('visibilitychange', wake);
}
drawCharts();
