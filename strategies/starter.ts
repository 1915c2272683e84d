import { AREAS } from './areas.js';
import { builtIns, type BuiltIn } from './built-ins.js';
import { builtInsOfViews } from './view-files.js';

export const SCHEMA_FILE = 'kdflow.schema.json';

export const starterHeading: string = `# yaml-language-server: $schema=${SCHEMA_FILE}
# \${NAME} comes from the environment, or from .env beside this file. Try your changes with: kdflow check
`;

const OPENING = `${starterHeading}
# temporal: { address: 'localhost:7233', namespace: default, taskQueue: kdflow }

connections:
  erp:
    type: galaxy
    url: \${KINGDEE_URL}
    acctId: \${KINGDEE_ACCT_ID}
    username: \${KINGDEE_USERNAME}
    appId: \${KINGDEE_APP_ID}
    appSecret: \${KINGDEE_APP_SECRET}
  warehouse: # the hub: it holds the target tables and kdflow's own
    type: mysql
    url: \${MYSQL_URL}

strategies:
  # Any key of a built-in can be overridden here, such as table, since, orgs, schedule or columns.
`;

export const starterClosing: string = `
  # To list the built-ins: kdflow built-ins
  # For any other form, find its id with kdflow forms 收料, and print a strategy with kdflow fields FORM --strategy
`;

/** Their mirrors see a rename first, and the bills then follow it. */
const RENAMED_RECORDS = ['customers', 'suppliers', 'materials', 'warehouses'];

/** The built-ins of these areas. With none, those that the business views read. */
export function starterBuiltIns(areas?: string[]): BuiltIn[] {
  const usual = [...builtInsOfViews(), ...RENAMED_RECORDS];
  return builtIns().filter(({ name, area }) => areas?.includes(area) ?? usual.includes(name));
}

/** The same, as lines to go under `strategies`. */
export function starterStrategies(areas?: string[]): string {
  const chosen = starterBuiltIns(areas);
  const sections = [...new Set(chosen.map(({ area }) => area))].map((area) => {
    const lines = chosen
      .filter((builtIn) => builtIn.area === area)
      .map(({ name, title, firstKeys }) => {
        const keys = [`use: ${name}`, 'from: erp', ...(firstKeys ? [firstKeys] : [])];
        return `  ${name}: { ${keys.join(', ')} } # ${title}\n`;
      });
    return `  # ${area} (${AREAS[area]})\n${lines.join('')}`;
  });
  return sections.join('\n');
}

/** The kdflow.yaml that `kdflow init` writes. */
export const starterConfig = (areas?: string[]): string => `${OPENING}\n${starterStrategies(areas)}${starterClosing}`;

export const starterKingdeeEnv: string = `KINGDEE_URL=https://erp.example.com/k3cloud
# Galaxy shows these four under 第三方系统登录授权 (third-party login authorisation).
KINGDEE_ACCT_ID=
KINGDEE_USERNAME=
KINGDEE_APP_ID=
KINGDEE_APP_SECRET=
`;

/** The .env.example that `kdflow init` writes. */
export const starterEnv: string = `# Copy this file to .env, fill it in, and keep that copy out of version control.

${starterKingdeeEnv}
# To any host but this machine, kdflow uses TLS. If it does not trust the certificate, kdflow check says what to add.
MYSQL_URL=mysql://kdflow:your-password@localhost:3306/kingdee
`;
