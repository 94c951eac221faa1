const data = JSON.parse(byId("data").textContent);
const VERDICTS = ["broken", "unverified", "warning", "skipped", "ok", "fixed"];
const origin = isWeb(data.summary.site) ? new URL(data.summary.site).origin : null;
const readableUrls = new Map(data.readable);
const readable = (url) => readableUrls.get(url) ?? printable(url);

// The site's own URLs are easier to scan as paths.
function shortUrl(url) {
  const isOwn = origin && url.startsWith(origin + "/") && !url.startsWith(origin + "//");
  return isOwn ? readable(url).replace(/^.*?\/\/[^/]*/, "") : readable(url) || "(the start)";
}

const pages = data.sources.map(([url, title, editUrl]) => ({ url, title, editUrl }));
// A URL has a second entry here if some of its rows have another status, such as "baseline".
const targets = data.targets.map(([url, code, verdict, reason, error, finalUrl, status, note, chain, isOwn, historyNote, firstSeen]) => ({
  url, code, verdict, reason, error, finalUrl, status, note, chain, isOwn, historyNote, firstSeen,
  rank: VERDICTS.indexOf(verdict),
  section: status && status !== "new" ? status : "",
  host: /^https?:\/\/(?:[^/]*@)?([^/]+)/.exec(readable(url))?.[1] ?? (isOwn ? "the site" : "no host"),
}));
// Its new links and its known ones are listed together.
for (const target of targets) target.key = `${target.section} ${target.verdict} ${target.reason} ${target.url}`;
// `replacement` is what --fix would write in the row's file, where that is known.
const rows = data.rows.map(([page, target, href, text, tag, line, count, context, isRepeat, fix, file, fileLine]) => ({
  page: pages[page], target: targets[target], href, text, tag, line, count, context, isRepeat,
  suggestion: fix[0] ?? null, isGuess: fix[1] ?? false, replacement: fix[2],
  file: data.files[file] ?? "", fileLine,
}));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

const distinct = (items, keyOf) => new Set(items.map(keyOf)).size;
const isNew = (row) => row.target.status === "new";
const worstRank = (group) => group.reduce((worst, row) => Math.min(worst, row.target.rank), VERDICTS.length);
const lineOf = (row) => (row.file ? row.fileLine : row.line) ?? Number.MAX_SAFE_INTEGER;
const inLineOrder = (a, b) => (a.file === b.file ? lineOf(a) - lineOf(b) : a.file < b.file ? -1 : 1);
const articleFirst = (a, b) => isNew(b) - isNew(a) || a.isRepeat - b.isRepeat;

// The worst first, then what is new, then the largest. The links of one page are in line order.
function groupsOf(found, { view, page }) {
  const groups = grouped(found, (row) => (view === "page" ? row.page : row.target.key));
  for (const group of groups) group.sort(view === "page" ? inLineOrder : articleFirst);
  if (page) return groups.sort((a, b) => inLineOrder(a[0], b[0]));
  return groups
    .map((group) => ({ group, rank: worstRank(group), isNew: group.some(isNew) }))
    .sort((a, b) => a.rank - b.rank || b.isNew - a.isNew || b.group.length - a.group.length)
    .map(({ group }) => group);
}

// The same link, with the same text and the same words beside it, on many of the pages.
function isInTemplate(group) {
  if (group.length < 3 || group.length < Math.min(20, data.summary.pages_read / 2)) return false;
  const alike = grouped(group, (row) => `${row.tag} ${row.text} ${contextOf(row)}`).reduce((most, same) => Math.max(most, same.length), 0);
  return alike >= group.length * 0.9 && (alike >= data.summary.pages_read / 4 || alike >= 100);
}

const folded = (text) => text.normalize().toLowerCase();

// A search finds a URL as it is sent, as it is shown, and with every escape decoded.
function searchable(url) {
  const decoded = url.replace(/(%[\da-f]{2})+/gi, (escapes) => new URLSearchParams(`a=${escapes}`).get("a"));
  return folded([...new Set([url, readable(url), decoded])].join(" "));
}

const wordsOf = (page) => (page.words ??= `${searchable(page.url)} ${folded(page.title ?? "")}`);
const contextOf = ({ context, text }) => (context ? context.join(text).split(/\s+/).filter(Boolean).join(" ") : "");
const pageName = (page) => (page.title ? printable(page.title) : shortUrl(page.url));

function hasWord(row, word) {
  const { page, target } = row;
  return (target.words ??= `${searchable(target.url)} ${folded(joined(target.error, target.note))}`).includes(word)
    || wordsOf(page).includes(word)
    || (row.words ??= folded(`${row.file} ${row.href} ${row.text} ${contextOf(row)}`)).includes(word);
}

// A page is named by its URL. The start has none.
const pageKey = (page) => page.url || "(the start)";
const isInSection = ({ target }, section) => (section === "new" ? target.status : target.section) === section;

// The rows that pass the filters, in whichever section.
function matching({ search = "", verdict, reason, host, page, target: url, under, fix, ticked }) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  const passes = (target) => (!verdict || target.verdict === verdict) && (!reason || target.reason === reason)
    && (!host || target.host === host) && (!url || target.url === url) && (!under || target.url.startsWith(under));
  return rows.filter((row) => passes(row.target) && (!page || pageKey(row.page) === page)
    && (fix !== "known" || row.suggestion) && !(ticked === "hide" && isTicked(row)) && words.every((word) => hasWord(row, word)));
}

const advice = (isGuess) => (isGuess ? "perhaps" : "use");

function positionOf(row) {
  if (row.file) return printable(`${row.file}:${row.fileLine ?? 1}`);
  return row.line && `${row.tag === "pdf" ? "page" : "line"} ${row.line}`;
}

const placeOf = (row) => (row.file ? positionOf(row) : row.page.title ? `“${pageName(row.page)}”` : `${shortUrl(row.page.url)} ${positionOf(row) ?? ""}`.trim());
const labelOf = (row) => joined(row.text ? `“${printable(row.text)}”` : row.tag && `<${row.tag}>`, row.count > 1 && `first of ${number(row.count)} on this page`);
const causeOf = (target) => printable(joined(readable(target.error ?? ""), target.historyNote, target.note));
