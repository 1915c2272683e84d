/** The company to practise on, as Galaxy and Cosmic serve it, and the changes that its staff make. */
import { DateTime } from 'luxon';
import { startCosmic, type Cosmic } from '../cosmic/index.js';
import { ALL_TRADE, DATED_TRADE, startGalaxy, type Galaxy } from '../galaxy/index.js';
import { Random } from '../galaxy/random.js';
import { DEFAULT_SETTINGS } from '../galaxy/types.js';
import { serverOf, type ServerOptions } from './differences.js';

export interface CompanyOptions extends ServerOptions {
  /** Galaxy's. Cosmic takes the next. With 0, any two that are free. */
  port: number;
  /** How many sales orders. The other bills are in proportion. */
  bills: number;
  seed: number;
  /** The share of optional fields that the tenant lacks. */
  lacking: number;
  /** Also the changes that move no date. */
  allChanges: boolean;
}

export interface Company {
  galaxy: Galaxy;
  cosmic: Cosmic;
  /** Makes one change. */
  change: () => void;
  stop: () => Promise<void>;
}

const MONTHS = 6;
const RECORDS = ['BD_MATERIAL', 'BD_Customer', 'BD_Supplier', 'BD_Empinfo', 'ENG_BOM'];

export async function startCompany(options: CompanyOptions): Promise<Company> {
  const { port, bills, seed, lacking, allChanges, zone = DEFAULT_SETTINGS.timeZone, clockAhead = 0 } = options;
  const server = serverOf(options);
  // The past ends at midnight, so a second start on one day serves the same past.
  const clockStoppedAt = DateTime.now().plus({ seconds: clockAhead }).setZone(zone).startOf('day').toMillis();
  const galaxy = await startGalaxy({
    ...{ port, seed, lacking, clockStoppedAt, company: { orders: bills, months: MONTHS } },
    ...{ unknownKeys: 'accepted', writeBackMovesModifyDate: !allChanges },
    ...server.options,
  });
  galaxy.settings.clockStoppedAt = undefined;
  server.change(galaxy);
  const cosmic = await startCosmic({ port: port && port + 1, orders: bills }).catch(async (error: unknown) => {
    await galaxy.stop();
    throw error;
  });

  const random = new Random(seed);
  function change(): void {
    if (random.chance(0.85)) galaxy.company?.trade(1, allChanges ? ALL_TRADE : DATED_TRADE);
    else if (random.chance(0.3)) galaxy.churn({ forms: RECORDS, kinds: ['create', 'edit', 'audit'] });
    else if (allChanges && random.chance(0.5)) cosmic.orders.churn();
    else cosmic.orders.create({}, random.between(1, 5));
  }
  return { galaxy, cosmic, change, stop: async () => void (await Promise.all([galaxy.stop(), cosmic.stop()])) };
}
