// The changes that go on in Kingdee throughout a chaos run, and a record of them for the judge.
import { QUIET_DAYS } from '../../sandbox/demo/company.js';
import { DATED_CHANGES } from '../../sandbox/galaxy/index.js';

export const FORM = 'STK_TRANSFEROUT';
const DAY = 86_400_000;
const CHANGE_EVERY = 250;
/** Few enough that a sync has narrowed one down before the next, also where Temporal is slow. */
const UNDATED = 0.015;

export function startBusiness({ galaxy, receiveTransfers }, random) {
  /** The time of each bill's last change, by form. Infinity for one that a date alone will not bring. */
  const changedAt = new Map<string, Map<string, number>>();
  const of = (form: string) => changedAt.get(form) ?? changedAt.set(form, new Map()).get(form);
  const out = galaxy.form(FORM);
  // A restored hub cannot take back what it wrote after its backup, so only what was loaded at the start is withdrawn.
  const audited = random.shuffled(out.find({ FDocumentStatus: 'C' }));
  const materials = random.shuffled(galaxy.form('BD_MATERIAL').find({ FForbidStatus: 'A' }));
  const neverForbidden = materials.splice(0, 10);
  const unaudited = random.shuffled(out.ids().filter((id) => !audited.includes(id)));
  const untouched = (ids = audited) => ids.find((id) => !of(FORM).has(id) && !business.silentEdits.has(id));
  const made = {};
  let [isHidden, described] = [false, 0];

  function note(kind: string, form: string, id: string, movesADate = true) {
    const isSeen = movesADate && !(isHidden && form === FORM);
    of(form).set(id, isSeen ? Math.max(Date.now(), of(form).get(id) ?? 0) : Infinity);
    made[kind] = (made[kind] ?? 0) + 1;
  }

  function churn(options: object) {
    const { kind, form, id } = galaxy.churn(options);
    note(kind, form, id);
    receiveTransfers();
  }

  function change() {
    // A bill that is withdrawn while kdflow takes it for hidden would wait for a person.
    if (isHidden) return churn({ kinds: DATED_CHANGES });
    const kind = random.chance(UNDATED) ? random.pick(['delete', 'unaudit', 'forbid']) : undefined;
    const form = kind === 'forbid' ? 'BD_MATERIAL' : FORM;
    const id = kind === 'forbid' ? materials.pop() : kind && untouched(kind === 'delete' ? unaudited : audited);
    if (!id) return churn({ kinds: DATED_CHANGES });
    galaxy.form(form)[kind](id);
    note(kind, form, id, kind === 'forbid');
  }

  const timer = setInterval(change, CHANGE_EVERY);
  const business = {
    made,
    changedAt: of,
    /** While a permission is lost, the watermark may pass a change, also one made just before. */
    hide(on: boolean) {
      isHidden = on;
      for (const [id, time] of on ? of(FORM) : []) if (time >= business.judgedUpTo) of(FORM).set(id, Infinity);
    },
    /** The changes to transfer-out before this time have been found in its table. */
    judgedUpTo: 0,
    /** Edits that change no count, so that only their dates can bring them. */
    edit: (form: string, times: number) =>
      Array.from({ length: times }, () => churn({ forms: [form], kinds: ['edit'] })),
    createAudited(count: number, bill: object) {
      for (let created = 0; created < count; created++) note('create', FORM, out.create({ status: 'C', ...bill }).id);
      receiveTransfers();
    },
    /** Un-audits bills that are too old for the write-back, whose guard would hold so many. Leaves some for next time. */
    unauditOld(most: number) {
      const old = galaxy.now(-QUIET_DAYS.from * DAY);
      const bills = galaxy.rows(FORM, ['FID', 'FDocumentStatus', 'FApproveDate', 'FModifyDate'], (bill) => {
        const isOld = bill.FApproveDate < old && bill.FModifyDate < old;
        return isOld && bill.FDocumentStatus === 'C' && !business.silentEdits.has(bill.FID);
      });
      const some = bills.slice(-Math.min(most, Math.ceil(bills.length / 4))).map(({ FID }) => FID);
      for (const id of some) {
        out.unaudit(id);
        note('unaudit', FORM, id, false);
      }
      return some;
    },
    /** Describes some pushed materials anew. A new name would also change the lines that name them, with no date. */
    editPushed: (from: number, to: number) =>
      neverForbidden.slice(from, to).map((id) => {
        const description = `新描述 ${++described}`;
        galaxy.form('BD_MATERIAL').edit(id, { FDescription: description });
        note('edit', 'BD_MATERIAL', id);
        // Another edit may replace it before a sync has read it.
        const now = () => galaxy.rows('BD_MATERIAL', ['FMATERIALID', 'FDescription'], (row) => row.FMATERIALID === id);
        const isNew = (held: string) => held === description || held === now()[0].FDescription;
        return { id, isNew, number: galaxy.form('BD_MATERIAL').bill(id).number };
      }),
    /** The bills edited with no date, and when. Each differs until it changes again, or the run ends. */
    silentEdits: new Map<string, number>(),
    editSilently() {
      const id = untouched();
      if (!id) return;
      out.edit(id, { FNOTE: `悄悄改 ${id}` }, null);
      business.silentEdits.set(id, Date.now());
    },
    stop() {
      clearInterval(timer);
      for (const id of business.silentEdits.keys()) out.edit(id, {});
      business.silentEdits.clear();
    },
  };
  return business;
}
