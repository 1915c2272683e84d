// What a business view lacks.
import type { Lack } from '../../../strategies/view-model.js';
import { grouped, plural } from '../words.js';
import { names, sentences, type Text } from './text.js';

function describeLack(lack: Lack): Text {
  switch (lack.why) {
    case 'missing':
      return {
        en: `No strategy mirrors ${lack.source}${lack.connection ? ` from ${lack.connection}` : ''}.`,
        zh: `没有策略${lack.connection ? `从 ${lack.connection} ` : ''}同步 ${lack.source}。`,
      };
    case 'uncovered':
      return { en: `Nothing of ${lack.connection} is included.`, zh: `不包含 ${lack.connection} 的数据。` };
    case 'filtered':
      return {
        en: `${lack.strategy} has only the rows where ${lack.filter}.`,
        zh: `${lack.strategy} 只包含满足 ${lack.filter} 的行。`,
      };
    case 'unstored':
      return {
        en: `${lack.strategy} has no column that stores ${names(lack.fields).en} as it is.`,
        zh: `${lack.strategy} 没有原样保存 ${names(lack.fields).zh} 的列。`,
      };
    case 'absent':
      return {
        en: `Kingdee does not give ${lack.strategy} ${names(lack.fields).en}.`,
        zh: `金蝶没有向 ${lack.strategy} 提供 ${names(lack.fields).zh}。`,
      };
    case 'unloaded':
      return { en: `${lack.strategy} is not loaded yet.`, zh: `${lack.strategy} 尚未完成首次加载。` };
    case 'reloading':
      return { en: `${lack.strategy} is being reloaded.`, zh: `${lack.strategy} 正在重新加载。` };
    case 'rejected':
      return {
        en: `${lack.strategy} could not store ${plural(lack.rows, 'row')}.`,
        zh: `${lack.strategy} 有 ${grouped(lack.rows)} 行未能写入。`,
      };
    case 'nameTaken':
      return { en: 'Another table or view has its name.', zh: '该名称已被其他表或视图占用。' };
    case 'notApplied':
      return { en: 'It has not been applied.', zh: '尚未应用该视图的配置。' };
    case 'unfilled':
      return { en: 'A worker has yet to fill it.', zh: '正在等待后台填充数据。' };
    case 'failed':
      return { en: `It could not be filled: ${lack.message}`, zh: `填充数据失败：${lack.message}` };
  }
}

/** What one data centre misses is said in one sentence. */
export function describeLacks(lacks: Lack[]): Text {
  const missing = lacks.filter(({ why }) => why === 'missing');
  const together = [...new Set(missing.map(({ connection }) => connection))].map((connection): Text => {
    const sources = names(missing.filter((lack) => lack.connection === connection).map(({ source = '' }) => source));
    const said = (source: string): Text => describeLack({ why: 'missing', connection, source });
    return { en: said(sources.en).en, zh: said(sources.zh).zh };
  });
  return sentences(...together, ...lacks.filter((lack) => !missing.includes(lack)).map(describeLack));
}
