import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { onTestFinished } from 'vitest';

/** A private certificate authority. Each certificate comes as text and as files. */
export async function makeAuthority(name: string) {
  const folder = mkdtempSync(join(tmpdir(), 'kdflow-ca-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));

  async function make(commonName: string, options: object) {
    const pems = await generate([{ name: 'commonName', value: commonName }], { algorithm: 'sha256', ...options });
    const [certFile, keyFile] = [join(folder, `${commonName}.pem`), join(folder, `${commonName}.key`)];
    writeFileSync(certFile, pems.cert);
    writeFileSync(keyFile, pems.private);
    return { cert: pems.cert, key: pems.private, certFile, keyFile };
  }

  const ca = await make(name, { extensions: [{ name: 'basicConstraints', cA: true, critical: true }] });
  const issue = (host: string) => {
    const altNames = [/^[\d.]+$/.test(host) ? { type: 7, ip: host } : { type: 2, value: host }];
    return make(host, { ca, extensions: [{ name: 'subjectAltName', altNames }] });
  };
  return { ...ca, issue };
}
