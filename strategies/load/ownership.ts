import type { JoinedView, Mirror } from '../model.js';
import { under, type Path, type Report } from '../problems.js';

/** Each strategy removes the rows that it does not find in Kingdee, so two on one table would undo each other. */
export function checkOwnership(mirrors: Mirror[], joinedViews: JoinedView[], report: Report): void {
  const owners = new Map<string, string>();
  function claim({ name: own, group = own }: Mirror, name: string, path: Path, fix: string): void {
    const here = under(report, group, ...path);
    const owner = owners.get(name.toLowerCase());
    if (/^kdflow_/i.test(name)) here([], `Names that start with kdflow_ are reserved for kdflow's own tables. ${fix}`);
    if (owner) here([], `${name} already belongs to the strategy ${owner}. ${fix}`);
    else owners.set(name.toLowerCase(), group);
  }

  for (const mirror of mirrors) {
    claim(mirror, mirror.table, ['table'], 'Set another table.');
    for (const view of Object.keys(mirror.views)) {
      claim(mirror, view, ['views', view], `Name the view differently; views: { ${view}: null } drops a built-in's.`);
    }
  }
  for (const { name, strategies } of joinedViews) {
    claim(
      mirrors.find((mirror) => mirror.name === strategies[0])!,
      name,
      ['table'],
      'Give one of them another table.',
    );
  }
}
