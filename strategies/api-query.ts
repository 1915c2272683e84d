// What a mirror asks of a Cosmic query API.
import type { Query } from './queries.js';

export interface ApiQuery extends Query {
  type: 'cosmic';
  path: string;
  method: 'POST' | 'GET';
  data: Record<string, unknown>;
  pageSize: number;
  maxRows: number;
}
