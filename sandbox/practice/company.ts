/** A company to practise on: Galaxy with every form filled, Cosmic, and the changes that its staff make. */
import { DateTime } from 'luxon';
import { startCosmic, type Cosmic } from '../cosmic/index.js';
import { DATED_CHANGES, FORM_IDS, startGalaxy, type ChangeKind, type Galaxy } from '../galaxy/index.js';
import type { SeedOptions } from '../galaxy/index.js';
import { Random } from '../galaxy/random.js';
import { transferFlow } from '../galaxy/transfer-flow.js';
import { DEFAULT_SETTINGS } from '../galaxy/types.js';

export interface CompanyOptions {
  /** Galaxy's. Cosmic takes the next. With 0, any two that are free. */
  port: number;
  /** In each form of bills. */
  bills: number;
  seed: number;
  /** The share of optional fields that the tenant lacks. */
  lacking: number;
  /** Also the changes that move no date, and those of stock, balances and reports. */
  allChanges: boolean;
}

export interface Company {
  galaxy: Galaxy;
  cosmic: Cosmic;
  /** Makes one change. */
  change: () => void;
  stop: () => Promise<void>;
}

/** The flow writes these, so that they name each other. */
const TRANSFERS = ['STK_TRANSFERAPPLY', 'STK_TRANSFEROUT', 'STK_TRANSFERIN'];
const RECORDS = ['BD_MATERIAL', 'BD_Customer', 'BD_Supplier', 'BD_Empinfo', 'ENG_BOM'];
const SNAPSHOTS = ['STK_Inventory', 'GL_BALANCE'];

/** The forms that hold no bills. None has fewer records than the bills refer to. */
function otherForms(bills: number): Record<string, SeedOptions> {
  const share = (fewest: number, part: number): SeedOptions => ({ bills: Math.max(fewest, Math.ceil(bills * part)) });
  return {
    BD_MATERIAL: share(240, 2),
    BD_Customer: share(8, 0.25),
    BD_Supplier: share(6, 0.15),
    BD_Empinfo: share(20, 0.2),
    ENG_BOM: share(60, 0.3),
    BD_STOCK: { bills: 8 },
    BD_Department: { bills: 6 },
    ORG_Organizations: { bills: 4 },
    SEC_User: { bills: 12 },
    STK_Inventory: share(1, 2),
    GL_BALANCE: { periods: 6 },
  };
}

export async function startCompany({ port, bills, seed, lacking, allChanges }: CompanyOptions): Promise<Company> {
  const others = otherForms(bills);
  const billForms = FORM_IDS.filter((id) => !others[id] && !TRANSFERS.includes(id));
  // The past ends at midnight, so a second start on one day serves the same past.
  const clockStoppedAt = DateTime.now().setZone(DEFAULT_SETTINGS.timeZone).startOf('day').toMillis();
  const galaxy = await startGalaxy({ port, seed, lacking, clockStoppedAt, unknownKeys: 'accepted' });
  // With no wait in between, so that a worker that is already running never finds the tenant empty.
  for (const id of billForms) galaxy.form(id).seed({ bills });
  for (const [id, contents] of Object.entries(others)) galaxy.form(id).seed(contents);
  const flow = transferFlow(galaxy, seed);
  flow.seed({ transfers: bills });
  galaxy.settings.clockStoppedAt = undefined;
  const cosmic = await startCosmic({ port: port && port + 1, orders: bills }).catch(async (error: unknown) => {
    await galaxy.stop();
    throw error;
  });

  const random = new Random(seed);
  const churn = (forms: string[], kinds: readonly ChangeKind[]) => (): unknown => galaxy.churn({ forms, kinds });
  const onBills = churn(billForms, DATED_CHANGES);
  // One that is named twice is twice as likely.
  const dated = [
    ...[onBills, onBills, onBills, onBills, onBills, flow.step, flow.step],
    churn(TRANSFERS, ['edit']),
    () => cosmic.orders.create({}, random.between(1, 5)),
    churn(RECORDS, ['create', 'edit', 'audit']),
  ];
  const undated = [
    churn(billForms, ['delete', 'unaudit', 'submit', 'void']),
    churn(billForms, ['writeBack', 'close']),
    churn(SNAPSHOTS, ['edit']),
    () => moveReports(galaxy, random),
    () => cosmic.orders.churn(),
  ];
  const changes = allChanges ? [...dated, ...undated] : dated;
  return {
    galaxy,
    cosmic,
    change: () => void random.pick(changes)(),
    stop: async () => void (await Promise.all([galaxy.stop(), cosmic.stop()])),
  };
}

/** Repeats an old posting and an old movement of stock in the newest period. */
function moveReports({ reports: { periods, postings, movements } }: Galaxy, random: Random): void {
  const period = periods.at(-1) ?? '';
  postings.push({ ...random.pick(postings), period });
  movements.push({ ...random.pick(movements), period });
}
