const data = JSON.parse(byId("data").textContent);
const VERDICTS = ["broken", "unverified", "warning", "skipped", "ok"];
const origin = isWeb(data.summary.site) ? new URL(data.summary.site).origin : null;

const targets = data.targets.map(([url, verdict, reason, error, chain, isOwn]) => ({
  url, verdict, reason, error, chain, isOwn,
  rank: VERDICTS.indexOf(verdict),
  host: /^https?:\/\/(?:[^/]*@)?([^/]+)/.exec(url)?.[1] ?? (isOwn ? "the site" : "no host"),
}));
const rows = data.rows.map(([source, target, href, text, tag, line, count, suggestion, file, fileLine]) => ({
  source: data.sources[source], target: targets[target], href, text, tag, line, count, suggestion,
  file: file === undefined ? "" : `${data.files[file]}:${fileLine ?? 1}`,
}));

// The site's own URLs are easier to scan as paths.
const shortUrl = (url) => (origin && url.startsWith(origin + "/") && url !== origin + "/" ? url.slice(origin.length) : url || "(the start)");

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

// Rows are sorted worst first, so a group's first row has its worst verdict.
const worstFirst = (a, b) => a[0].target.rank - b[0].target.rank || b.length - a.length;

// The same link, with the same text, on many of the pages.
function isInTemplate(group) {
  if (group.length < 3 || group.length < Math.min(20, data.summary.pages_read / 2)) return false;
  const alike = grouped(group, (row) => `${row.tag} ${row.text}`).reduce((most, same) => Math.max(most, same.length), 0);
  return alike >= group.length * 0.9 && (alike >= data.summary.pages_read / 4 || alike >= 100);
}

function matching({ words, verdict, reason, host }) {
  return rows.filter((row) => {
    const { target } = row;
    if ((verdict && target.verdict !== verdict) || (reason && target.reason !== reason)) return false;
    if (host && target.host !== host) return false;
    if (!words.length) return true;
    row.searchable ??= [row.source, row.file, target.url, row.href, row.text, target.error].join(" ").toLowerCase();
    return words.every((word) => row.searchable.includes(word));
  });
}

// A dead folder is one thing to fix, and so is each other broken target.
function firstFixes(most) {
  const folders = data.folders.filter(([, verdict]) => verdict === "broken");
  const folderOf = new Map();
  for (const target of targets.filter(({ verdict }) => verdict === "broken")) {
    folderOf.set(target, folders.find(([url, , reason]) => target.reason === reason && target.url.startsWith(url)));
  }
  const broken = rows.filter((row) => folderOf.has(row.target));
  const groups = grouped(broken, (row) => folderOf.get(row.target) ?? row.target).sort((a, b) => b.length - a.length);
  return groups.slice(0, most).map((group) => ({ group, folder: folderOf.get(group[0].target) }));
}
