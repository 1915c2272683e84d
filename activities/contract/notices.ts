// What people are told.

export interface Notice {
  strategy: string;
  event: 'failing' | 'recovered' | 'dead-letters' | 'removed';
  message: string;
  at: number;
}
