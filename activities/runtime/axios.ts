// axios takes a tenth of a second to load, and most commands make no HTTP call.
import { createRequire } from 'node:module';
import type { AxiosStatic } from 'axios';

const require = createRequire(import.meta.url);

export const loadAxios = (): AxiosStatic => require('axios') as AxiosStatic;
