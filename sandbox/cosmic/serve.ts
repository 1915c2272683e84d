/**
 * The Cosmic simulator as a process of its own. It takes the options of `startCosmic`:
 *
 *     tsx sandbox/cosmic/serve.ts '{"port":8081,"users":5000}'
 */
import { serveFromArguments } from '../http.js';
import { startCosmic } from './index.js';

await serveFromArguments(startCosmic);
