// The Chinese sentences that say why the playbook changed, or did not.
import type { Comparison } from '../../domain/playbook-records.ts';
import { percent, signed } from '../../lib/format.ts';
import type { Reasons } from './english.ts';

const comparisonText = ({ ahead_pct, days, t, differing_trades }: Comparison): string =>
  `${days} 天内 ${signed(ahead_pct)}%（t ${signed(t, 1)}，${differing_trades} 笔交易不同）`;

const STANDINGS = { unknown: '交易太少，无法判断', level: '差异在偶然范围内', ahead: '明显领先', behind: '明显落后' };

const VERDICTS = {
  too_early: '现在判断有无优势还为时过早',
  none: '没有显示出优势',
  unclear: '有无优势尚不明确',
  likely: '可能有优势，但尚未证实',
  strong: '有力证据表明存在优势',
};

const WAIT = '参数暂时不能调整';
const STAY = '止损和置信度下限保持不变';

export const chinese: Reasons = {
  tooFewDays: (needed, days) => `${WAIT}：检验需要该分析师 ${needed} 天的信号，目前只有 ${days} 天。`,
  tooFewSignals: (signals) => `${WAIT}：有一段历史只有 ${signals} 个可用信号，不足以判断。`,
  testedRecently: (days) => `${WAIT}：距上次检验还不到 ${days} 天。`,

  noChange: '分析师没有提出改动。',
  noneAhead: `${STAY}：没有一次尝试在样本内领先。`,
  outOfTries: (tries) => `${STAY}：${tries} 次尝试均未通过。`,
  cutShort: (cause) => `${STAY}：无法询问分析师（${cause}）。`,
  pastBound: (request, bound) => `${request}（超出界限 ${bound}）`,
  untested: (requests) => `已提出但未检验：${requests.join('，')}。`,

  passed: (changes) => `${changes.join('，')} 通过了检验。`,
  earned: (changes) => `${changes.join('，')} 已有优势证据支持。`,
  rejected: (changes, fault) => `${changes.join('，')} 被否决：${fault}。`,
  faults: {
    tooFewTrades: '结果不同的交易太少，无法判断',
    notAhead: '在样本外没有领先',
    chance: (t) => `总体领先可能出于偶然（t 须大于 ${t}）`,
    drawdown: (pct, limitPct) => `回撤 ${percent(pct)} 超过了 ${limitPct}% 的上限`,
  },
  figures: (heldOut, overall) => `样本外 ${comparisonText(heldOut)}；总体 ${comparisonText(overall)}。`,
  forward: (standing, score) => `与被它取代的版本相比，${STANDINGS[standing]}：${comparisonText(score)}`,
  undoes: (version, forward) => `撤销第 ${version} 版。${forward}。`,

  unscored: '暂无优势估计：积累一整天的信号后给出。',
  edge: ({ verdict, days, sharpe, low, high }, remembered) =>
    `${remembered ? '模型可能记得这些日子，因此不算证据' : VERDICTS[verdict]}：根据 ${days} 天的信号，` +
    `扣除成本后的年化夏普比率为 ${signed(sharpe, 1)}（95% 区间 ${signed(low, 1)} 至 ${signed(high, 1)}）。`,

  start: '配置中的初始值。',
  personConfigured: (names) => `已在配置中人工设置 ${names.join('、')}。`,
  personImported: '已从文件人工导入。',
  superseded: '本次更新期间，策略手册已被人工锁定或修改。',
  onlyRules: '只有规则发生变化。',
  rulesAhead: '只有规则发生变化；风险更高的参数须等待批准。',
  rulesInForce: (version) => `规则已作为第 ${version} 版生效。`,
  personRolledBack: (version) => `已人工回滚到第 ${version} 版。`,
  personApproved: (proposal) => `提案 ${proposal} 已获人工批准。`,

  rules: {
    listFull: (rule) => `“${rule}”未被收录：规则列表已满。`,
    banned: (rule, id, days) => `“${rule}”未被收录：它作为 ${id} 被弃用还不到 ${days} 天。`,
    empty: '一条没有内容的规则未被收录。',
    surplus: (most, surplus) => `每次更新最多新增 ${most} 条规则，另有 ${surplus} 条未被收录。`,
    unchecked: (rule, fault) => `程序无法检验“${rule}”：${fault}`,
    renewed: (ids) => `再次被提出，保留原文：${ids.join('，')}。`,
    score: (t, days) => `${days} 天，t ${signed(t, 1)}`,
    standing: (id, supported, score) => `规则 ${id} ${supported ? '已获支持' : '重新进入试用'}（${score}）。`,
    dropped: (id, cause) => `规则 ${id} 已弃用：${cause}。`,
    rewritten: '它已被改写为带条件的规则',
    expired: (days) => `它无法检验，且 ${days} 天内未被再次提出`,
    refuted: (score) => `价格走势与它相反（${score}）`,
    unsupported: (score) => `试用一年仍未获支持（${score}）`,
    displaced: '规则列表已满，而它的表现最弱',
  },
};
